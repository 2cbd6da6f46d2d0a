"""Broadcasts and tasks between the agents of one project."""

from collections.abc import Iterator
from typing import NamedTuple

from dhee.memory.core import Document, Memory, places, projects
from dhee.memory.core.pieces import Need, Piece, Standing
from dhee.store import paths, times
from dhee.store.documents import revisions
from dhee.store.text import shorten
from dhee.store.times import DAY

_FRESH = 7 * DAY  # An older message is not delivered any more. It must be less than what `shown` remembers.


class Message(NamedTuple):
    document: Document
    offset: int
    agent: str
    at: float
    text: str


def folder(memory: Memory) -> str:
    return places.shared_folder(projects.name_for(memory.db, memory.checkout) if memory.checkout else None)


def messages(memory: Memory, shared: str, since: float = 0.0) -> list[Message]:
    """Each addition to the broadcasts is one message, from whoever made it. Oldest first."""
    document = memory.documents.at(paths.join(shared, places.BROADCASTS))
    if document is None or document.at < since:
        return []
    data, found, start = memory.documents.read(document), [], 0
    for revision in revisions.of_document(memory.db, document.id):
        text = data[start : revision.document.size].decode(errors="replace").strip()
        if text and revision.step.at >= since:
            found.append(Message(document, start, revision.step.agent, revision.step.at, text))
        start = revision.document.size
    return found


def open_tasks(memory: Memory) -> list[Document]:
    return memory.documents.children(f"{folder(memory)}/tasks/open", places.TASK)


def for_agent(memory: Memory, need: Need) -> Iterator[Piece | Standing]:
    """At a start, the open tasks. And the recent messages of other agents, in this project or from outside any."""
    if need.is_start:
        yield from (Standing(task, 6.0) for task in open_tasks(memory)[:5])
    if need.takes_messages:
        folders = dict.fromkeys([places.shared_folder(None), folder(memory)])
        recent = (message for shared in folders for message in messages(memory, shared, need.now - _FRESH))
        for number, message in enumerate(message for message in recent if message.agent != memory.caller.agent):
            text = f"{message.agent}, {times.iso(message.at)}: {shorten(message.text, 500)}"
            yield Piece(message.document, number, text, 9.5, f"{message.document.uid}:{message.offset}:{message.at}")
