"""/shared: what can be written there, the inbox, and `broadcast`."""

import errno
import re
import stat

from dhee.memory.core import Answer, Content, Document, Memory, View, files, moves, places, verb
from dhee.memory.core.declarations import Move
from dhee.memory.messages.messages import folder, messages
from dhee.memory.text import capture
from dhee.store import paths, times
from dhee.store.errors import PathError, Refused

_INBOX = 50  # messages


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


def inbox(view: View, project: str) -> Content:
    recent = messages(view.memory, places.shared_folder(project))[-_INBOX:]
    text = "".join(f"{times.iso(message.at)} {message.agent}: {message.text}\n" for message in recent)
    return Content.of(text.encode(), int(recent[-1].at * 1e9) if recent else None)
