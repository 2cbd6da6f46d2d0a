"""How far sleep has come: the episodes that it has read, and the questions that it has put to an LLM."""

from collections.abc import Iterable

from dhee.store.database import Database


def unread(db: Database, kind: str, reader: int) -> list[int]:
    """The episodes that this version has not read as they are now, newest first."""
    sql = """SELECT d.id FROM documents d LEFT JOIN replays r ON r.episode = d.id
             WHERE d.live AND d.kind = ? AND r.reader IS NOT ? ORDER BY d.at DESC, d.id DESC"""
    return [episode for (episode,) in db.rows(sql, (kind, reader))]


def keep_trace(db: Database, episode: int, reader: int, trace: str) -> None:
    db.run("REPLACE INTO replays SELECT id, ?, ?, 0 FROM documents WHERE id = ?", (reader, trace, episode))


def has_unsettled(db: Database) -> bool:
    return bool(db.rows("SELECT 1 FROM replays r JOIN documents d ON d.id = r.episode WHERE d.live AND NOT settled"))


def traces(db: Database, reader: int, most: int) -> list[tuple[int, str, bool]]:
    """Each episode, its trace and whether it is settled: all that are not, and the newest `most` that are."""
    sql = """SELECT episode, trace, settled FROM replays r JOIN documents d ON d.id = r.episode
             WHERE d.live AND reader = :reader ORDER BY settled, d.at DESC, d.id DESC
             LIMIT :most + (SELECT count(*) FROM replays WHERE NOT settled)"""
    return db.rows(sql, {"reader": reader, "most": most})


def settle(db: Database, episodes: Iterable[int]) -> None:
    db.run("UPDATE replays SET settled = 1 WHERE episode IN (SELECT value FROM json_each(?))", (str(list(episodes)),))


def unsettle(db: Database, episode: int) -> None:
    db.run("DELETE FROM replays WHERE episode = ?", (episode,))


def extent(db: Database) -> tuple[int, ...]:
    """It differs once there is a new episode, a longer one or a new trial."""
    sql = "SELECT count(*), total(length(trace)), (SELECT count(*) FROM trials) FROM replays"
    return db.rows(sql)[0]


def is_closed(db: Database, key: bytes, most_tries: int) -> bool:
    return bool(db.rows("SELECT 1 FROM dreams WHERE key = ? AND (answered OR tries >= ?)", (key, most_tries)))


def note_try(db: Database, key: bytes, *, answered: bool) -> None:
    db.run(
        "INSERT INTO dreams VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET tries = tries + 1, answered = excluded.answered",
        (key, answered),
    )
