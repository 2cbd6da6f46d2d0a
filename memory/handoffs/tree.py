"""Handoffs in the tree: /handoff, the earlier ones, and what a caller outside any project sees."""

import stat

from dhee.memory.core import Content, Document, Memory, View, files, places
from dhee.memory.handoffs import checkpoints, handoff
from dhee.memory.past.tree import versions
from dhee.store import paths
from dhee.store.errors import Refused
from dhee.store.text import decode

_RECENT = 20


def link(view: View) -> str:
    return handoff.branch_folder(view.memory) if view.memory.checkout or view.snapshot else places.OUTSIDE


def is_branch(view: View, project: str, branch: str) -> bool:
    """A branch needs a folder before its first handoff can be written into it."""
    return not branch.startswith(".") and branch not in ("HEAD", places.LATEST, "recent")


def admits(path: str, mode: int, aside: str | None) -> str:
    folder, name = paths.split(path)
    if paths.split(folder)[0] != places.area_of(path):
        raise Refused(path, "nothing can be written here")
    if aside and not stat.S_ISDIR(mode):
        return aside
    if not stat.S_ISREG(mode) or name != places.LATEST:
        raise Refused(path, f"only {places.LATEST} can be written here")
    return places.HANDOFF


def save(memory: Memory, path: str, kind: str, data: bytes, mode: int | None) -> Document:
    if not memory.documents.at(path) or memory.bytes_at(path) != data:
        checkpoints.write(memory, path, data, decode(data))
    return files.store(memory, path, kind, data, mode)


def _latest(project: str, branch: str) -> str:
    return f"{places.handoffs_folder(project)}/{branch}/{places.LATEST}"


def recent_names(view: View, project: str, branch: str) -> list[str]:
    return list(versions(view, _latest(project, branch)))[-_RECENT:]


def recent_link(view: View, project: str, branch: str, name: str) -> str | None:
    latest = _latest(project, branch)
    return f"/history{latest}/{name}" if name in versions(view, latest) else None


def outside_names(view: View) -> list[str]:
    return [places.LATEST, *(document.name for document in view.documents.children(places.OUTSIDE_HANDOFFS))]


def outside_recent(view: View) -> str:
    newest = view.documents.newest(places.HANDOFF)
    return paths.join(newest.folder if newest else places.OUTSIDE_HANDOFFS, "recent")


def outside_file(view: View, name: str) -> Content | None:
    own = view.documents.at(paths.join(places.OUTSIDE_HANDOFFS, name))
    document = view.documents.newest(places.HANDOFF) if name == places.LATEST else own
    if document is None:
        return None
    data, head = view.documents.read(document), handoff.heading(document.path).encode()
    return Content.of(data if document == own or data.startswith(head) else head + data, document.mtime)
