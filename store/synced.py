"""What `sync` last agreed on with its remote."""

from typing import NamedTuple

from dhee.store.database import Database


class Binding(NamedTuple):
    entry: str
    document: int | None  # None for a project, and once the document has been forgotten
    project: int | None  # if the entry stands for one
    heads: str = ""  # the entry's versions that the document was made from
    at: float = 0.0  # of the newest of them
    digest: str = ""  # of the document as it was then


def every(db: Database) -> dict[str, Binding]:
    return {row[0]: Binding._make(row) for row in db.rows(f"SELECT {', '.join(Binding._fields)} FROM synced")}


def put(db: Database, binding: Binding) -> None:
    db.run("REPLACE INTO synced VALUES (?, (SELECT id FROM documents WHERE id = ?), ?, ?, ?, ?)", binding)


def holds_any(db: Database, documents: list[int]) -> bool:
    return bool(db.rows("SELECT 1 FROM synced WHERE document IN (SELECT value FROM json_each(?))", (str(documents),)))


def remote(db: Database) -> str | None:
    found: str | None = db.value("SELECT remote FROM store")
    return found


def set_remote(db: Database, url: str) -> None:
    db.run("UPDATE store SET remote = ?", (url,))
