"""Recent refused writes, with their text, so that a refusal loses nothing."""

from typing import NamedTuple

from dhee.store.database import Database
from dhee.store.errors import StoreError
from dhee.store.text import valid

KEPT = 50
KEPT_BYTES = 256 * 1024


class Refusal(NamedTuple):
    at: float
    path: str
    reason: str
    data: bytes


# The refusals that could not be stored, as on a full disk, by the database's path. They last as long as the process.
_unsaved: dict[str, list[Refusal]] = {}


def add(db: Database, refusal: Refusal) -> None:
    data = refusal.data
    if len(data) > KEPT_BYTES:
        data = data[:KEPT_BYTES] + b"\n[cut: %d bytes in all]\n" % len(data)
    refusal = Refusal(refusal.at, valid(refusal.path), valid(refusal.reason), data)
    try:
        with db.impatient(1.0), db.transaction(durable=False):
            newest = db.insert("INSERT INTO refusals (at, path, reason, data) VALUES (?, ?, ?, ?)", refusal)
            db.run("DELETE FROM refusals WHERE id <= ?", (newest - KEPT,))
    except StoreError:
        _unsaved[db.path] = [*_unsaved.get(db.path, []), refusal][-KEPT:]


def recent(db: Database) -> list[Refusal]:
    stored = db.records(Refusal, "SELECT at, path, reason, data FROM refusals ORDER BY id")
    return sorted([*stored, *_unsaved.get(db.path, [])], key=lambda refusal: refusal.at)


def drop(db: Database, path: str) -> None:
    """Drop the refusals that name `path`."""
    db.run("DELETE FROM refusals WHERE path = ?1 OR instr(reason, ?1)", (path,))
