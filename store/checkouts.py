"""The work trees whose shared entries are mirrored in the store."""

from typing import NamedTuple

from dhee.store.database import Database


class Mirrored(NamedTuple):
    id: int
    project: int
    root: str
    is_main: bool  # whether /projects/NAME/context shows this work tree
    stamp: str  # identifies the state of its log file when that was last mirrored whole


_SELECT = f"SELECT {', '.join(Mirrored._fields)} FROM checkouts"


def every(db: Database) -> list[Mirrored]:
    return db.records(Mirrored, f"{_SELECT} ORDER BY id")


def at(db: Database, root: str) -> Mirrored | None:
    return db.first(Mirrored, f"{_SELECT} WHERE root = ?", (root,))


def by_id(db: Database, number: int) -> Mirrored | None:
    return db.first(Mirrored, f"{_SELECT} WHERE id = ?", (number,))


def main(db: Database, project: int) -> Mirrored | None:
    return db.first(Mirrored, f"{_SELECT} WHERE project = ? AND is_main", (project,))


def add(db: Database, project: int, root: str) -> Mirrored:
    """Add a work tree. A project's first work tree becomes its main one."""
    is_main = main(db, project) is None
    sql = "INSERT INTO checkouts (project, root, is_main, stamp) VALUES (?, ?, ?, '')"
    return Mirrored(db.insert(sql, (project, root, is_main)), project, root, is_main, "")


def update(db: Database, checkout: Mirrored) -> None:
    db.run("UPDATE checkouts SET root = ?, stamp = ? WHERE id = ?", (checkout.root, checkout.stamp, checkout.id))


def drop(db: Database, checkout: Mirrored) -> None:
    db.run("DELETE FROM checkouts WHERE id = ?", (checkout.id,))
