"""What the memory verbs give back. Python returns these, and `--json` prints them."""

from typing import TYPE_CHECKING, TypedDict

from dhee.memory import places
from dhee.memory.core import Memory
from dhee.store.documents.reader import Document

if TYPE_CHECKING:
    from dhee.memory.handoff import Report
    from dhee.router.context.compiler import Request


class Remembered(TypedDict):
    stored: bool
    id: str
    path: str
    state: str  # new, known or, behind a closed gate, candidate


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


def remember(memory: Memory, text: str, *, everywhere: bool, supersedes: Document | None) -> Remembered:
    from dhee.memory import notes

    note, new = notes.remember(memory, text, everywhere=everywhere, supersedes=supersedes)
    state = places.state_of(note.path) or ("new" if new else "known")
    return Remembered(stored=True, id=note.uid, path=note.path, state=state)


def context(memory: Memory, request: "Request") -> Context:
    from dhee.router.context import compiler

    compiled = compiler.deliver(memory, request)
    return Context(text=compiled.text, tokens=compiled.tokens, notice=compiled.notice)


def checkpoint(memory: Memory, report: "Report") -> Checkpoint:
    from dhee.memory import handoff

    saved = handoff.checkpoint(memory, report)
    return Checkpoint(
        session_saved=True,
        session_id=saved.episode.uid if saved.episode else None,
        path=saved.handoff.path,
        episode=saved.episode.path if saved.episode else None,
        candidates=[candidate.path for candidate in saved.candidates],
        reminder=saved.reminder.path if saved.reminder else None,
    )
