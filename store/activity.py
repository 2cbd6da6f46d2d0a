"""The dashboard's queries. Given a project, each covers that project and what is global; given None, everything."""

from typing import NamedTuple

from dhee.store.database import Database
from dhee.store.documents import Document
from dhee.store.documents.reader import COLUMNS


class Agent(NamedTuple):
    name: str
    episodes: int
    last: float


class Happening(NamedTuple):
    at: float
    agent: str
    action: str
    path: str
    text: str


def _within(table: str) -> str:
    return f"(:project IS NULL OR {table}.project IS NULL OR {table}.project = :project)"


def stored(db: Database, project: int | None) -> list[tuple[str, str, int]]:
    """Count the live documents: each row is a kind, a folder and a number."""
    return db.rows(
        f"SELECT kind, folder, count(*) FROM documents d WHERE live AND {_within('d')} GROUP BY 1, 2",
        {"project": project},
    )


def titled(db: Database, kind: str, project: int | None, words: str, limit: int) -> list[Document]:
    """The newest documents of a kind whose title, agent or source contains `words`."""
    sql = f"""SELECT {COLUMNS} FROM documents d WHERE live AND kind = :kind AND {_within("d")}
              AND instr(lower(concat_ws(' ', attrs ->> 'title', attrs ->> 'agent', attrs ->> 'source')), lower(:words))
              ORDER BY at DESC, id DESC LIMIT :limit"""
    return db.records(Document, sql, {"kind": kind, "project": project, "words": words, "limit": limit})


def agents(db: Database, kind: str, project: int | None) -> list[Agent]:
    """The agents that have episodes or running conversations, the most recently active first."""
    sql = f"""SELECT name, sum(episodes), max(at) FROM (
                  SELECT attrs ->> 'agent' AS name, 1 AS episodes, at FROM documents d
                  WHERE live AND kind = :kind AND {_within("d")}
                  UNION ALL
                  SELECT host, 0, max(since, coalesce((SELECT max(at) FROM captured WHERE conversation = c.id), 0))
                  FROM conversations c WHERE :project IS NULL AND NOT from_log
              ) GROUP BY 1 ORDER BY 3 DESC LIMIT 12"""
    return db.records(Agent, sql, {"kind": kind, "project": project})


def mark(db: Database) -> tuple[object, ...]:
    """A value that changes with routed calls, captured events and requests, which the change log does not record."""
    return db.rows(
        "SELECT (SELECT max(id) FROM calls), (SELECT max(at) FROM captured), (SELECT count(*) FROM requests)"
    )[0]


def latest(db: Database, project: int | None, limit: int) -> list[Happening]:
    """Changes to documents, routed output, trials that someone made, and the tool calls of running conversations."""
    sql = f"""
        SELECT * FROM (
            SELECT s.at, s.agent, s.action, r.folder || '/' || r.name, s.reason
            FROM revisions r JOIN steps s ON s.id = r.step
            WHERE r.blob IS NOT NULL AND {_within("r")} ORDER BY r.id DESC LIMIT :limit)
        UNION ALL SELECT * FROM (
            SELECT p.at, '', 'digest', '/router/ptr/' || p.name, p.command FROM pointers p
            WHERE p.size IS NOT NULL AND {_within("p")} ORDER BY p.id DESC LIMIT :limit)
        UNION ALL SELECT * FROM (
            SELECT t.at, t.agent, t.source || iif(t.good, ' good', ' bad'), d.folder || '/' || d.name, t.note
            FROM trials t JOIN documents d ON d.id = t.document
            WHERE t.source != 'episode' AND {_within("d")} ORDER BY t.id DESC LIMIT :limit)
        UNION ALL SELECT * FROM (
            SELECT e.at, c.host, coalesce(e.tool, e.role), '', e.text
            FROM captured e JOIN conversations c ON c.id = e.conversation
            WHERE :project IS NULL ORDER BY e.id DESC LIMIT :limit)
        ORDER BY 1 DESC LIMIT :limit"""
    return db.records(Happening, sql, {"project": project, "limit": limit})
