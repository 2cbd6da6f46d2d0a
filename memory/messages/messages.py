"""Broadcasts and tasks between the agents of one project."""

import errno
import re
import stat
from collections.abc import Iterator
from typing import NamedTuple

from dhee.memory.core import Answer, Content, Document, Memory, View, files, moves, places, projects, verb
from dhee.memory.core.declarations import Move
from dhee.memory.core.pieces import Need, Piece, Standing
from dhee.memory.text import capture
from dhee.store import paths, times
from dhee.store.documents import revisions
from dhee.store.errors import PathError, Refused
from dhee.store.text import shorten
from dhee.store.times import DAY

_INBOX = 50  # messages
_FRESH = 7 * DAY  # An older message is not delivered any more. It must be less than what `shown` remembers.


class Message(NamedTuple):
    document: Document
    offset: int
    agent: str
    at: float
    text: str


def folder(memory: Memory) -> str:
    return places.shared_folder(projects.name_for(memory.db, memory.checkout) if memory.checkout else None)


def link(view: View) -> str:
    return folder(view.memory)


def _is_task(path: str) -> bool:
    return bool(re.fullmatch(r"/projects/[^/]+/shared/tasks/(?:open|claimed|done)/[^/]+", path))


def admits(path: str, mode: int, aside: str | None) -> str:
    if not _is_task(path) and path != f"{places.area_of(path)}/{places.BROADCASTS}":
        raise Refused(path, "add to `broadcasts` with >>, or write a task into tasks/open")
    if not stat.S_ISREG(mode):
        raise Refused(path, "a task is one file")
    return aside or (places.TASK if _is_task(path) else places.BROADCASTS)


def save(memory: Memory, path: str, kind: str, data: bytes, mode: int | None) -> Document:
    if not data.startswith(memory.bytes_at(path)):
        raise PathError(errno.EPERM, path, "broadcasts can only be added to; use >> or `broadcast`")
    return files.store(memory, path, kind, data, mode)


def on_move(memory: Memory, task: Document, target: str) -> Move | None:
    """Moving a task claims or finishes it. It never takes the place of a task in another state."""
    if not (_is_task(task.path) and _is_task(target)):
        return None
    if memory.documents.at(target) and task.folder != paths.split(target)[0]:
        raise PathError(errno.EEXIST, target, "another task has this name; give it a new one")
    return moves.relocate


@verb("TEXT", prose=True)
def broadcast(view: View, text: str) -> Answer[dict[str, str]]:
    """Tell each other agent in this project something, once."""
    memory, data = view.memory, capture.required(text, "the message").encode() + b"\n"
    with memory.change("broadcast"):
        memory.own_project()
        path = files.append(memory, paths.join(folder(memory), places.BROADCASTS), data).path
    return Answer({"path": path}, path, [capture.masking_notice(capture.count_masked(text))])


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


def inbox(view: View, project: str) -> Content:
    recent = messages(view.memory, places.shared_folder(project))[-_INBOX:]
    text = "".join(f"{times.iso(message.at)} {message.agent}: {message.text}\n" for message in recent)
    return Content.of(text.encode(), int(recent[-1].at * 1e9) if recent else None)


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
