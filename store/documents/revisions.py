"""Reading the past: revisions and snapshots."""

from collections.abc import Iterable
from typing import NamedTuple

from dhee.store import paths
from dhee.store.database import Database
from dhee.store.documents import changes
from dhee.store.documents.reader import COLUMNS, VERSIONS, Document
from dhee.store.documents.writer import Step

_WIDTH = len(Document._fields)

# The documents that are, or ever were, at :path or below it.
_EVER_THERE = f"""
    SELECT document FROM revisions p WHERE {paths.below("p")}
    UNION SELECT document FROM revisions WHERE folder = :folder AND name = :name
"""


class Revision(NamedTuple):
    id: int
    step_id: int
    undone: bool
    step: Step
    document: Document


class Snapshot(NamedTuple):
    name: str
    revision: int
    at: float


def _select(db: Database, condition: str, **bindings: object) -> list[Revision]:
    rows = db.rows(
        f"""SELECT {COLUMNS}, d.revision, d.step, d.undone, d.at, d.agent, d.door, d.action, d.reason
            FROM ({VERSIONS}) d WHERE {condition}""",
        bindings,
    )
    return [
        Revision(row[_WIDTH], row[_WIDTH + 1], row[_WIDTH + 2], Step._make(row[-5:]), Document._make(row[:_WIDTH]))
        for row in rows
    ]


def _place(path: str) -> dict[str, str]:
    folder, name = paths.split(path)
    return {"path": path, "folder": folder, "name": name}


def of_document(db: Database, document: int) -> list[Revision]:
    return _select(db, "d.id = :id ORDER BY d.revision", id=document)


def at_path(db: Database, path: str) -> list[Revision]:
    """Every revision made at `path`, and those that the document now there had under other names."""
    condition = """d.revision IN (
        SELECT id FROM revisions WHERE folder = :folder AND name = :name
        UNION SELECT id FROM revisions WHERE document = (
            SELECT id FROM documents WHERE live AND folder = :folder AND name = :name)
    ) ORDER BY d.revision"""
    return _select(db, condition, **_place(path))


def touching(db: Database, path: str) -> list[Revision]:
    """All revisions of the documents that were ever at or below `path`, oldest first."""
    return _select(db, f"d.id IN ({_EVER_THERE}) ORDER BY d.revision", **_place(path))


def newest_below(db: Database, path: str, limit: int) -> list[Revision]:
    """The last revisions under a folder, oldest first."""
    inside = "1" if path == "/" else paths.below("d")
    return _select(db, f"{inside} ORDER BY d.revision DESC LIMIT :limit", path=path, limit=limit)[::-1]


def of_step(db: Database, step: int) -> list[Revision]:
    return _select(db, "d.step = :step ORDER BY d.revision", step=step)


def last_at(db: Database, path: str) -> Revision | None:
    condition = "d.folder = :folder AND d.name = :name ORDER BY d.revision DESC LIMIT 1"
    return next(iter(_select(db, condition, **_place(path))), None)


def datings(db: Database, documents: Iterable[int]) -> list[tuple[int, float]]:
    """Each document with the time of the step that dated it, the last to be made first, whatever the clock said."""
    sql = """SELECT document, at FROM (
                 SELECT r.id, r.document, s.at,
                        row_number() OVER (PARTITION BY r.document ORDER BY abs(s.at - d.at), r.id) AS nearness
                 FROM json_each(?) n CROSS JOIN documents d ON d.id = n.value
                 CROSS JOIN revisions r ON r.document = d.id CROSS JOIN steps s ON s.id = r.step)
             WHERE nearness = 1 ORDER BY id DESC"""
    return db.rows(sql, (str(list(documents)),))


def ever_held(db: Database, folder: str) -> bool:
    return bool(db.rows(f"SELECT 1 FROM revisions r WHERE {paths.below('r')} LIMIT 1", {"path": folder}))


def mark_undone(db: Database, revisions: Iterable[int]) -> None:
    db.run("UPDATE revisions SET undone = 1 WHERE id IN (SELECT value FROM json_each(?))", (str(list(revisions)),))


def snapshots(db: Database) -> list[Snapshot]:
    return list(map(Snapshot._make, db.rows("SELECT name, revision, at FROM snapshots ORDER BY name")))


def snapshot(db: Database, name: str) -> Snapshot | None:
    rows = db.rows("SELECT name, revision, at FROM snapshots WHERE name = ?", (name,))
    return Snapshot._make(rows[0]) if rows else None


def is_in_a_snapshot(db: Database, document: int) -> bool:
    sql = """SELECT 1 FROM snapshots s WHERE (
                 SELECT live FROM revisions WHERE document = ? AND id <= s.revision ORDER BY id DESC LIMIT 1)"""
    return bool(db.rows(sql, (document,)))


def add_snapshot(db: Database, name: str, at: float, shown_at: str) -> None:
    db.run("INSERT INTO snapshots SELECT ?, coalesce(max(id), 0), ? FROM revisions", (name, at))
    changes.log(db, shown_at)


def drop_snapshot(db: Database, name: str, shown_at: str) -> None:
    db.run("DELETE FROM snapshots WHERE name = ?", (name,))
    changes.log(db, shown_at)
