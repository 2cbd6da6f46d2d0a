"""Which versions of the splitter and of the embedding code made the index."""

from typing import NamedTuple

from dhee.store.database import Database
from dhee.store.documents import changes


class Versions(NamedTuple):
    split_by: int
    embedded_by: int
    split_through: int = 0  # while a newer splitter is at work, the id of the last document that it has done


def stored(db: Database) -> Versions:
    return Versions._make(db.rows("SELECT split_by, embedded_by, split_through FROM store")[0])


def put(db: Database, versions: Versions) -> None:
    db.run("UPDATE store SET split_by = ?, embedded_by = ?, split_through = ?", versions)


def documents_after(db: Database, document: int, limit: int) -> list[int]:
    sql = "SELECT id FROM documents WHERE id > ? AND +live ORDER BY id LIMIT ?"
    return [number for (number,) in db.rows(sql, (document, limit))]


def drop_vectors(db: Database) -> None:
    """Every passage then waits for its vector again. The new epoch makes each process drop the index that it holds."""
    db.run("DELETE FROM vectors; DELETE FROM models")
    changes.start_over(db)
