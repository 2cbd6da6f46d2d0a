"""Who is behind the documents under a folder. Each function gives pairs of an agent and a path."""

from dhee.store import paths
from dhee.store.database import Database

_PATH = "d.folder || '/' || d.name"
_BELOW = f"d.live AND {paths.below('d')}"


def named_in_attributes(db: Database, folder: str) -> list[tuple[str, str]]:
    sql = f"SELECT d.attrs ->> 'agent' AS agent, {_PATH} FROM documents d WHERE {_BELOW} AND agent IS NOT NULL"
    return db.rows(sql, {"path": folder})


def first(db: Database, folder: str, kind: str) -> list[tuple[str, str]]:
    sql = f"""SELECT s.agent, {_PATH} FROM documents d
              JOIN steps s ON s.id = (SELECT min(step) FROM revisions WHERE document = d.id)
              WHERE {_BELOW} AND +d.kind = :kind"""
    return db.rows(sql, {"path": folder, "kind": kind})


def every(db: Database, folder: str, kind: str) -> list[tuple[str, str]]:
    sql = f"""SELECT DISTINCT s.agent, {_PATH} FROM documents d CROSS JOIN revisions r ON r.document = d.id
              CROSS JOIN steps s ON s.id = r.step WHERE {_BELOW} AND +d.kind = :kind"""
    return db.rows(sql, {"path": folder, "kind": kind})
