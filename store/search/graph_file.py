"""Where the vector graphs are kept. Apart from the index, which takes 300 ms to import."""

import os
from contextlib import suppress

from dhee.store.database import Database
from dhee.store.text import fingerprint


def graph_path(db: Database, model: str) -> str:
    return os.path.join(os.path.dirname(db.path), f"vectors-{fingerprint(model.encode()).hex()[:8]}.usearch")


def drop_graphs(db: Database) -> None:
    for entry in os.scandir(os.path.dirname(db.path)):
        if entry.name.startswith("vectors-") and ".usearch" in entry.name:
            with suppress(FileNotFoundError):
                os.unlink(entry.path)
