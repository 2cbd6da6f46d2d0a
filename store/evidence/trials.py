"""Trials: each time that a learning was applied or judged, and how it went."""

from collections.abc import Iterable
from typing import NamedTuple

from dhee.store.database import Database

INHERITED = -1  # as a new trial's revision: it is older than its learning's first state, so it moves no learning


class Trial(NamedTuple):
    witness: str
    source: str  # episode, run or feedback
    good: bool
    at: float
    agent: str
    note: str = ""
    episode: int | None = None
    revision: int = 0


def put(db: Database, document: int, trial: Trial) -> bool:
    """Whether this is news. A witness that changes its verdict still counts once."""
    sql = """INSERT INTO trials (document, witness, source, good, at, agent, note, episode, revision)
             SELECT id, ?, ?, ?, ?, ?, ?, (SELECT id FROM documents WHERE id = ?),
                    iif(?, 0, (SELECT max(id) FROM revisions))
             FROM documents WHERE id = ?
             ON CONFLICT DO UPDATE SET good = excluded.good, revision = excluded.revision WHERE good != excluded.good
             RETURNING 1"""
    return bool(db.rows(sql, (*trial[:-1], trial.revision == INHERITED, document)))


def of_documents(db: Database, documents: Iterable[int]) -> list[Trial]:
    """Oldest first, and each witness once."""
    sql = f"""SELECT {", ".join(Trial._fields)} FROM trials WHERE document IN (SELECT value FROM json_each(?))
              ORDER BY at, id"""
    found = (Trial._make(row) for row in db.rows(sql, (str(list(documents)),)))
    return list({trial.witness: trial._replace(good=bool(trial.good)) for trial in found}.values())


def outcomes(db: Database, documents: Iterable[int], since: int) -> list[bool]:
    """Of those in `of_documents` that were recorded at a revision or later. It is far quicker for thousands."""
    sql = """SELECT witness, iif(revision >= ?, good, NULL) FROM trials
             WHERE document IN (SELECT value FROM json_each(?)) ORDER BY at, id"""
    by_witness: dict[str, int | None] = dict(db.rows(sql, (since, str(list(documents)))))
    return [bool(good) for good in by_witness.values() if good is not None]
