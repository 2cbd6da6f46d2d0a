"""Agents' conversations, and what their hooks have captured that is not in an episode yet."""

from typing import NamedTuple

from dhee.store.database import Database
from dhee.store.events import Event


class Conversation(NamedTuple):
    id: int
    host: str
    session: str
    folder: str  # where it began
    started: float
    since: float  # when it last stopped or was resumed
    checkpoint: int | None  # the revision of the handoff that it wrote on purpose
    briefed: bool  # whether it has had the context of a start


_SELECT = f"SELECT {', '.join(Conversation._fields)} FROM conversations"


def find(db: Database, host: str, session: str, *, from_log: bool = False) -> Conversation | None:
    rows = db.rows(f"{_SELECT} WHERE host = ? AND session = ? AND from_log = ?", (host, session, from_log))
    return next(map(Conversation._make, rows), None)


def ensure(db: Database, host: str, session: str, folder: str, now: float, *, from_log: bool = False) -> Conversation:
    if known := find(db, host, session, from_log=from_log):
        return known
    sql = "INSERT INTO conversations VALUES (NULL, ?1, ?2, ?3, ?4, ?4, NULL, 0, ?5)"
    return Conversation(
        db.insert(sql, (host, session, folder, now, from_log)), host, session, folder, now, now, None, False
    )


def update(db: Database, conversation: Conversation) -> None:
    sql = "UPDATE conversations SET since = ?, checkpoint = ?, briefed = ? WHERE id = ?"
    db.run(sql, (conversation.since, conversation.checkpoint, conversation.briefed, conversation.id))


def capture(db: Database, conversation: Conversation, at: float, event: Event) -> None:
    db.run("INSERT INTO captured VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", (conversation.id, at, *event))


def take(db: Database, conversation: Conversation) -> list[Event]:
    sql = "DELETE FROM captured WHERE conversation = ? RETURNING id, role, text, tool, output, exit"
    return [Event._make(row[1:]) for row in sorted(db.rows(sql, (conversation.id,)))]


def unfinished(db: Database, before: float) -> list[Conversation]:
    """Those with captured events, and none since `before`."""
    sql = f"{_SELECT} WHERE id IN (SELECT conversation FROM captured GROUP BY 1 HAVING max(at) < ?)"
    return list(map(Conversation._make, db.rows(sql, (before,))))


def last_captured(db: Database, conversation: Conversation) -> float | None:
    at: float | None = db.value("SELECT max(at) FROM captured WHERE conversation = ?", (conversation.id,))
    return at


def last_of_host(db: Database, host: str) -> float | None:
    at: float | None = db.value("SELECT max(since) FROM conversations WHERE host = ? AND NOT from_log", (host,))
    return at
