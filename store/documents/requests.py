"""What agents asked for that waits for a person."""

from typing import NamedTuple

from dhee.store.database import Database


class PendingRequest(NamedTuple):
    path: str
    action: str
    at: float
    agent: str


def add(db: Database, request: PendingRequest) -> None:
    with db.transaction():
        db.run("REPLACE INTO requests VALUES (?, ?, ?, ?)", request)


def waiting(db: Database) -> list[PendingRequest]:
    return list(map(PendingRequest._make, db.rows("SELECT path, action, at, agent FROM requests ORDER BY at")))


def drop(db: Database, path: str, action: str | None = None) -> None:
    with db.transaction():
        db.run("DELETE FROM requests WHERE path = ? AND action = coalesce(?, action)", (path, action))
