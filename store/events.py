"""The turns and tool calls of episodes. Tool output is compressed, and never searched."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from dhee.store.database import Database


class Event(NamedTuple):
    role: str
    text: str
    tool: str | None = None
    output: str = ""
    exit: int | None = None


def replace(db: Database, episode: int, events: Sequence[Event]) -> None:
    """A conversation grows at each turn, and only what it has gained is written."""
    old = of_episode(db, episode)
    if events[: len(old)] != old:
        db.run("DELETE FROM events WHERE episode = ?", (episode,))
        old = []
    db.run("DELETE FROM replays WHERE episode = ?", (episode,))
    for event in events[len(old) :]:
        output = zlib.compress(event.output.encode(), 3) if event.output else None
        db.run(
            "INSERT INTO events (episode, role, text, tool, output, exit) VALUES (?, ?, ?, ?, ?, ?)",
            (episode, event.role, event.text, event.tool, output, event.exit),
        )


def of_episode(db: Database, episode: int) -> list[Event]:
    rows = db.rows("SELECT role, text, tool, output, exit FROM events WHERE episode = ? ORDER BY id", (episode,))
    return [
        Event(role, text, tool, zlib.decompress(output).decode() if output else "", code)
        for role, text, tool, output, code in rows
    ]


def last_id(db: Database, episode: int) -> tuple[int, int]:
    """It differs whenever the episode has grown."""
    return db.rows("SELECT count(*), coalesce(max(id), 0) FROM events WHERE episode = ?", (episode,))[0]


def episodes_holding(db: Database, texts: list[bytes]) -> set[int]:
    """The episodes in whose tool output one of `texts` stands."""
    found = set()
    for episode, compressed in db.stream("SELECT episode, output FROM events WHERE output IS NOT NULL"):
        output = zlib.decompress(compressed)
        if any(text in output for text in texts):
            found.add(episode)
    return found
