"""What the memory verbs give back. Python returns these, and `--json` prints them."""

from typing import TYPE_CHECKING, TypedDict

from dhee.memory.core import Document, Memory, places
from dhee.store.errors import UsageError

if TYPE_CHECKING:
    from dhee.memory.handoffs.handoff import Handoff
    from dhee.router.context.compiler import Request


class Remembered(TypedDict):
    stored: bool
    id: str
    path: str
    result: str  # added, or unchanged if it was known
    state: str | None  # of the learning that it is behind a closed gate
    masked: int  # how many secrets were masked in it


class Context(TypedDict):
    text: str
    tokens: int
    notice: str | None  # what the search had to do without


class Checkpoint(TypedDict):
    session_saved: bool
    session_id: str | None  # the episode's id
    path: str  # of the handoff
    episode: str | None
    candidates: list[str]
    reminder: str | None


def remember(memory: Memory, text: str, *, scope: str, supersedes: Document | None) -> Remembered:
    from dhee.memory.notes import notes
    from dhee.memory.text import capture

    note, new = notes.remember(memory, text, everywhere=is_global(scope), supersedes=supersedes)
    result = "added" if new else "unchanged"
    state, masked = places.state_of(note.path), capture.count_masked(text)
    return Remembered(stored=True, id=note.uid, path=note.path, result=result, state=state, masked=masked)


def is_global(scope: str) -> bool:
    from dhee.memory.learnings.learnings import SCOPES

    if scope not in SCOPES:
        raise UsageError(f"unknown scope {scope!r}; use project or global")
    return SCOPES[scope] == "global"


def context(memory: Memory, request: "Request") -> Context:
    from dhee.router.context import compiler

    compiled = compiler.deliver(memory, request)
    return Context(text=compiled.text, tokens=compiled.tokens, notice=compiled.notice)


def checkpoint(memory: Memory, report: "Handoff") -> Checkpoint:
    from dhee.memory.handoffs import handoff

    saved = handoff.checkpoint(memory, report)
    return Checkpoint(
        session_saved=True,
        session_id=saved.episode.uid if saved.episode else None,
        path=saved.handoff.path,
        episode=saved.episode.path if saved.episode else None,
        candidates=[candidate.path for candidate in saved.candidates],
        reminder=saved.reminder.path if saved.reminder else None,
    )
