"""Records that came while the store was locked. Each waits in a file, and is later stored exactly once, in order."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from dhee.store.database import Database

FOLDER = "deferred"


def _folder(db: Database) -> str:
    return os.path.join(os.path.dirname(db.path), FOLDER)


def names(db: Database) -> list[str]:
    """The names of the waiting files, oldest first."""
    try:
        return sorted(name for name in os.listdir(_folder(db)) if name.endswith(".json"))
    except FileNotFoundError:
        return []


def put(db: Database, record: object) -> None:
    os.makedirs(_folder(db), mode=0o700, exist_ok=True)
    stem = os.path.join(_folder(db), f"{time.time_ns():020}-{os.getpid()}")
    with open(stem, "w", encoding="ascii", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        json.dump(record, file)
    os.replace(stem, f"{stem}.json")


def take_in(db: Database, store: Callable[[Any], None], most: int) -> bool:
    """Pass the `most` oldest records to `store`, and return whether any are left. Call it outside a transaction."""
    with db.transaction():
        waiting = names(db)
        # A file is removed after the commit. If the process dies in between, this table keeps it from counting twice.
        db.run("DELETE FROM taken_in WHERE name NOT IN (SELECT value FROM json_each(?))", (json.dumps(waiting),))
        for name in waiting[:most]:
            if db.rows("INSERT OR IGNORE INTO taken_in VALUES (?) RETURNING 1", (name,)):
                # A power cut can leave a file that is empty.
                with suppress(FileNotFoundError, ValueError), open(os.path.join(_folder(db), name), "rb") as file:
                    store(json.load(file))
    for name in waiting[:most]:
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(_folder(db), name))
    return len(waiting) > most
