"""Broadcasts and tasks between the agents of one project."""

import errno
from typing import NamedTuple

from dhee.memory.core import Document, Memory, places, projects
from dhee.memory.text import capture
from dhee.store import paths
from dhee.store.documents import revisions
from dhee.store.errors import PathError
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


def broadcast(memory: Memory, text: str) -> Document:
    from dhee.memory.core.files import save

    data = capture.required(text, "the message").encode() + b"\n"
    with memory.change("broadcast"):
        memory.own_project()
        path = paths.join(folder(memory), places.BROADCASTS)
        earlier = memory.documents.at(path)
        return save(memory, path, (memory.documents.read(earlier) if earlier else b"") + data)


def require_appended(path: str, old: bytes, new: bytes) -> None:
    if not new.startswith(old):
        raise PathError(errno.EPERM, path, "broadcasts can only be added to; use >> or `broadcast`")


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


def for_caller(memory: Memory, now: float) -> list[Message]:
    """Recent messages of other agents, in this project or from outside any."""
    folders = dict.fromkeys([places.shared_folder(None), folder(memory)])
    return [m for shared in folders for m in messages(memory, shared, now - _FRESH) if m.agent != memory.caller.agent]


def open_tasks(memory: Memory) -> list[Document]:
    return [task for task in memory.documents.children(f"{folder(memory)}/tasks/open") if task.kind == places.TASK]
