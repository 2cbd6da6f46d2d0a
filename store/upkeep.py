"""Checking, copying and restoring the database while others use it."""

import glob
import os
import shutil
import tempfile
from contextlib import closing, suppress

from dhee.store.database import Database
from dhee.store.documents import changes
from dhee.store.errors import Invalid, StoreError
from dhee.store.host_files import alone, drafted, is_held, private
from dhee.store.schema import APPLICATION_ID

KEPT_BY_RESTORE = "before-restore-"  # the prefix of the file in which `restore` saves the store that it replaces
_RESTORING = "restore.lock"
_INCREMENTAL = 2  # a value of PRAGMA auto_vacuum


def damage(db: Database) -> list[str]:
    """Describe the first few faults in the file or in its documents. A sound store has none."""
    with db.reading():
        found = [fault for fault in db.column("PRAGMA integrity_check(5)") if fault != "ok"]
        found += [
            f"a row of {row[0]} refers to a missing one of {row[2]}" for row in db.rows("PRAGMA foreign_key_check")
        ]
        missing = db.column(
            """SELECT folder || '/' || name FROM documents d WHERE live AND blob IS NOT NULL
               AND size > coalesce((SELECT length(data) FROM blobs WHERE id = d.blob), -1) LIMIT 5"""
        )
    return found[:5] + [f"the bytes of {path} are missing" for path in missing]


def checkpoint(db: Database) -> None:
    db.run("PRAGMA wal_checkpoint(PASSIVE)")


def shrink(db: Database) -> None:
    """Give the file's free pages back to the disk. Only the first time does that rewrite the whole file."""
    is_prepared = db.value("PRAGMA auto_vacuum") == _INCREMENTAL
    db.run("PRAGMA incremental_vacuum" if is_prepared else f"PRAGMA auto_vacuum = {_INCREMENTAL}; VACUUM")
    with db.impatient(2.0):
        db.run("PRAGMA wal_checkpoint(TRUNCATE)")


def back_up(db: Database, target: str) -> None:
    """Write a consistent copy. It appears under its name only when it is whole and on disk."""
    if os.path.exists(target) and (os.path.isdir(target) or _is_live(db, target) or not _is_replaceable(target)):
        raise Invalid(f"{target} exists and is not a Dhee backup; choose another name")
    try:
        with drafted(target, "partial") as draft, open(draft, "wb", opener=private) as file:
            db.run("VACUUM INTO ?", (draft,))
            os.fsync(file.fileno())
    except OSError as error:
        raise Invalid(f"{target}: {error.strerror}") from error


def restore(db: Database, source: str, keep_as: str) -> None:
    """Replace the store's content with a backup's, after saving what it holds now as `keep_as`."""
    if not os.path.isfile(source):
        raise Invalid(f"{source}: no such file")
    if _is_live(db, source) or not _is_backup(source):
        raise Invalid(f"{source} is not a Dhee backup; make one with `dhee backup FILE`")
    with alone(_beside(db, _RESTORING), db.on_wait), tempfile.TemporaryDirectory(dir=_beside(db, "")) as folder:
        staged = Database(shutil.copyfile(source, os.path.join(folder, "staged.db")))
        with db.explaining(), closing(staged):
            _prepare(staged, source)
            _set_aside(db, keep_as)
            with db.connection.backup("main", staged.connection, "main") as copy:
                copy.step()
    if db.after_commit:
        db.after_commit()


def kept_copies(db: Database) -> list[str]:
    """The files in which `restore` has kept what it replaced."""
    return _files(db, f"{KEPT_BY_RESTORE}*.db")


def leftovers(db: Database) -> list[str]:
    """The files and folders that a killed restore left behind. Each holds all or part of a store."""
    if is_held(_beside(db, _RESTORING)):
        return []
    staging = [os.path.dirname(file) for file in _files(db, "tmp*/staged.db")]
    return [*staging, *_files(db, f"{KEPT_BY_RESTORE}*.partial*")]


def clear_leftovers(db: Database) -> None:
    for path in leftovers(db):
        remove = shutil.rmtree if os.path.isdir(path) else os.unlink
        remove(path)


def _files(db: Database, pattern: str) -> list[str]:
    return sorted(_beside(db, name) for name in glob.glob(pattern, root_dir=_beside(db, "")))


def _beside(db: Database, name: str) -> str:
    return os.path.join(os.path.dirname(db.path), name)


def _prepare(staged: Database, source: str) -> None:
    try:
        problems = damage(staged)
    except StoreError as error:
        problems = [str(error.__cause__) if error.is_damage else str(error).replace(staged.path, "it")]
    if problems:
        raise Invalid(f"{source} cannot be restored, and nothing was changed: {problems[0]}")
    with staged.transaction():
        changes.start_over(staged)


def _set_aside(db: Database, keep_as: str) -> None:
    try:
        back_up(db, keep_as)
    except StoreError as error:
        if not error.is_damage:
            raise
        db.close()  # Too damaged to copy or to write into: keep the files as they are, and start a new one.
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                os.replace(db.path + suffix, keep_as + suffix)


def _is_live(db: Database, path: str) -> bool:
    return os.path.exists(db.path) and os.path.samefile(path, db.path)


def _is_backup(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(72)[68:] == APPLICATION_ID.to_bytes(4)


def _is_replaceable(path: str) -> bool:
    return os.path.getsize(path) == 0 or _is_backup(path)
