"""What `sync` last agreed on with its remote."""

from collections.abc import Sequence
from typing import NamedTuple

from dhee.store.database import Database


class Binding(NamedTuple):
    """Ties an entry of the log to the document or project that it is stored as."""

    entry: str
    document: int | None  # None for a project, and once the document has been forgotten
    project: int | None  # set if the entry describes a project
    heads: str = ""  # the entry's versions that the document was made from
    at: float = 0.0  # the time of the newest of those versions
    digest: str = ""  # the document's digest at that time
    stamp: str = ""  # while the document's stamp equals this, `digest` holds and the document need not be read


def every(db: Database) -> dict[str, Binding]:
    return {row[0]: Binding._make(row) for row in db.rows(f"SELECT {', '.join(Binding._fields)} FROM synced")}


def put(db: Database, binding: Binding) -> None:
    db.run("REPLACE INTO synced VALUES (?, (SELECT id FROM documents WHERE id = ?), ?, ?, ?, ?, ?)", binding)


def holds_any(db: Database, documents: list[int]) -> bool:
    return bool(db.rows("SELECT 1 FROM synced WHERE document IN (SELECT value FROM json_each(?))", (str(documents),)))


def remote(db: Database) -> str | None:
    found: str | None = db.value("SELECT remote FROM store")
    return found


def set_remote(db: Database, url: str) -> None:
    db.run("UPDATE store SET remote = ?", (url,))


def state(db: Database, kinds: Sequence[str]) -> list[object]:
    """A few sums that differ once a document of these kinds, a pin, a trial or a project's remotes have changed."""
    sql = f"""SELECT (SELECT epoch FROM store), count(*), total(id * (mode + live) % 1000003), (
                  SELECT r.id FROM revisions r CROSS JOIN documents d ON d.id = r.document
                  WHERE d.kind IN ({", ".join("?" * len(kinds))}) ORDER BY r.id DESC LIMIT 1),
              (SELECT group_concat(document) FROM usage WHERE pinned),
              (SELECT count(*) || ' ' || total(id * (1 + good)) FROM trials),
              (SELECT group_concat(project || alias) FROM aliases WHERE alias GLOB 'remote:*'),
              (SELECT group_concat(name) FROM projects)
              FROM documents WHERE kind IN ({", ".join("?" * len(kinds))})"""
    return list(db.rows(sql, [*kinds, *kinds])[0])


def in_sync(db: Database) -> str | None:
    """The record of the store and the remote from when `sync` last had nothing left to do."""
    found: str | None = db.value("SELECT in_sync FROM store")
    return found


def set_in_sync(db: Database, record: str) -> None:
    db.run("UPDATE store SET in_sync = ?", (record,))
