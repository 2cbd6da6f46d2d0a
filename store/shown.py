"""What each reader, an agent or one of its conversations, has been given already."""

from collections.abc import Iterable

from dhee.store.database import Database
from dhee.store.times import DAY

_LIFETIME = 14 * DAY


def to(db: Database, reader: str) -> set[bytes]:
    return {mark for (mark,) in db.rows("SELECT mark FROM shown WHERE reader = ?", (reader,))}


def add(db: Database, reader: str, marks: Iterable[bytes], now: float, *, afresh: bool) -> None:
    if afresh:
        db.run("DELETE FROM shown WHERE reader = ? OR at < ?", (reader, now - _LIFETIME))
    for mark in marks:
        db.run("REPLACE INTO shown VALUES (?, ?, ?)", (reader, mark, now))
