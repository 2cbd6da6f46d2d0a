"""Runs of a project's tests, each against one state of a work tree."""

from typing import NamedTuple

from dhee.store.database import Database

_KEPT = 100  # for each work tree
_EVENTS_SEARCHED = 20_000


class TestRun(NamedTuple):
    project: int
    root: str
    state: str
    at: float
    command: str
    passed: bool
    summary: str


def add(db: Database, run: TestRun) -> None:
    db.run("INSERT INTO test_runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", run)
    sql = (
        "DELETE FROM test_runs WHERE id IN (SELECT id FROM test_runs WHERE root = ? ORDER BY id DESC LIMIT -1 OFFSET ?)"
    )
    db.run(sql, (run.root, _KEPT))


def in_work_tree(db: Database, root: str) -> list[TestRun]:
    """Oldest first."""
    return db.records(
        TestRun, f"SELECT {', '.join(TestRun._fields)} FROM test_runs WHERE root = ? ORDER BY id", (root,)
    )


def commands_seen(db: Database, project: int) -> list[str]:
    """Command lines of the project that may have run its tests: those that worked first, and the newest first."""
    recorded = "SELECT command FROM test_runs WHERE project = ?1 AND passed = ?2 ORDER BY id DESC"
    routed = "SELECT command FROM pointers WHERE project = ?1 AND exit = 0 ORDER BY id DESC LIMIT 200"
    told = """SELECT text FROM events JOIN documents AS d ON d.id = episode
              WHERE events.id > (SELECT max(id) FROM events) - ?2 AND d.project = ?1 AND d.live AND exit = 0
                AND length(text) < 500 AND (text LIKE '%test%' OR text LIKE '%spec%' OR text LIKE '%jest%')
              ORDER BY events.id DESC LIMIT 200"""
    lines = [*db.column(recorded, (project, 1)), *db.column(routed, (project,))]
    lines += [*db.column(told, (project, _EVENTS_SEARCHED)), *db.column(recorded, (project, 0))]
    return list(dict.fromkeys(lines))


def drop(db: Database, project: int | None, start: float = 0.0, end: float = float("inf")) -> None:
    db.run("DELETE FROM test_runs WHERE project = ? AND at BETWEEN ? AND ?", (project, start, end))
