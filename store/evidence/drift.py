"""The tasks that learnings have drifted toward, and away from."""

from typing import NamedTuple

from dhee.store.database import Database

_KEPT = 20  # for each learning


class Drift(NamedTuple):
    document: int
    episode: int
    toward: bool
    words: str


def put(db: Database, drift: Drift) -> None:
    db.run(
        """INSERT INTO drift SELECT d.id, e.id, :toward, :words FROM documents d, documents e
           WHERE d.id = :document AND e.id = :episode ON CONFLICT DO UPDATE SET toward = max(toward, excluded.toward);
           DELETE FROM drift WHERE document = :document AND episode NOT IN (
               SELECT episode FROM drift WHERE document = :document ORDER BY episode DESC LIMIT :kept)""",
        drift._asdict() | {"kept": _KEPT},
    )


def every(db: Database) -> list[Drift]:
    return list(map(Drift._make, db.rows("SELECT document, episode, toward, words FROM drift")))
