"""The change log: which paths changed lately. Caches follow it."""

from typing import NamedTuple

from dhee.store.database import Database

KEPT = 1024


class Position(NamedTuple):
    epoch: str
    change: int


def log(db: Database, path: str) -> None:
    """Say that `path`, and whatever is below it, may have changed."""
    newest = db.insert("INSERT INTO changes (path) VALUES (?)", (path,))
    if newest % 128 == 0:
        db.run("DELETE FROM changes WHERE id <= ?", (newest - KEPT,))


def start_over(db: Database) -> None:
    """Tell every follower that nothing it holds can be trusted."""
    db.run("UPDATE store SET epoch = lower(hex(randomblob(8))); DELETE FROM changes")
    log(db, "/")


def position(db: Database) -> Position:
    return Position._make(db.rows("SELECT epoch, (SELECT coalesce(max(id), 0) FROM changes) FROM store")[0])


def since(db: Database, known: Position) -> tuple[Position, set[str]]:
    """The position now, and the paths changed after `known`: the root, if the log no longer goes back so far."""
    with db.reading():
        now = position(db)
        if now == known:
            return now, set()
        rows = db.rows("SELECT path FROM changes WHERE id > ?", (known.change,))
    whole = now.epoch == known.epoch and len(rows) == now.change - known.change
    return now, {path for (path,) in rows} if whole else {"/"}


def created(db: Database) -> float:
    return float(db.value("SELECT created FROM store"))
