"""The work trees whose shared entries are mirrored in the store."""

from typing import NamedTuple

from dhee.store.database import Database


class Mirrored(NamedTuple):
    id: int
    project: int
    root: str
    is_main: bool  # the one that /projects/NAME/context shows
    stamp: str  # of its files, when they were last mirrored whole


def _select(db: Database, condition: str, *bindings: object) -> list[Mirrored]:
    return list(
        map(Mirrored._make, db.rows(f"SELECT {', '.join(Mirrored._fields)} FROM checkouts {condition}", bindings))
    )


def every(db: Database) -> list[Mirrored]:
    return _select(db, "ORDER BY id")


def at(db: Database, root: str) -> Mirrored | None:
    return next(iter(_select(db, "WHERE root = ?", root)), None)


def by_id(db: Database, number: int) -> Mirrored | None:
    return next(iter(_select(db, "WHERE id = ?", number)), None)


def main(db: Database, project: int) -> Mirrored | None:
    return next(iter(_select(db, "WHERE project = ? AND is_main", project)), None)


def add(db: Database, project: int, root: str) -> Mirrored:
    """The first of a project is its main one."""
    is_main = main(db, project) is None
    sql = "INSERT INTO checkouts (project, root, is_main, stamp) VALUES (?, ?, ?, '')"
    return Mirrored(db.insert(sql, (project, root, is_main)), project, root, is_main, "")


def update(db: Database, checkout: Mirrored) -> None:
    db.run("UPDATE checkouts SET root = ?, stamp = ? WHERE id = ?", (checkout.root, checkout.stamp, checkout.id))


def drop(db: Database, checkout: Mirrored) -> None:
    db.run("DELETE FROM checkouts WHERE id = ?", (checkout.id,))
