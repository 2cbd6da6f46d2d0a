"""The errors that learnings name, where a hook can find them without reading any learning."""

from collections.abc import Iterable

from dhee.store.database import Database


def replace(db: Database, document: int, errors: Iterable[str]) -> None:
    db.run("DELETE FROM triggers WHERE document = ?", (document,))
    for error in errors:
        db.run("INSERT OR IGNORE INTO triggers VALUES (?, ?)", (document, error))


def every(db: Database) -> list[tuple[int, str]]:
    return db.rows("SELECT document, error FROM triggers t CROSS JOIN documents d ON d.id = t.document WHERE d.live")
