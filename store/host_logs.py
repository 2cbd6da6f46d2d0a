"""How each host's log looked when it was last imported."""

from dhee.store.database import Database


def state(db: Database, source: str) -> str | None:
    found: str | None = db.value("SELECT state FROM logs WHERE source = ?", (source,))
    return found


def set_state(db: Database, source: str, state: str) -> None:
    db.run("REPLACE INTO logs VALUES (?, ?)", (source, state))
