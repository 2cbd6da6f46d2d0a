"""/why, /history, /snapshots and the earlier handoffs."""

import os
import re
from typing import TYPE_CHECKING

from dhee.memory.core import Document, places
from dhee.store import paths, times
from dhee.store.documents import revisions
from dhee.vfs.entries import Content

if TYPE_CHECKING:
    from dhee.vfs.tree import Tree

SNAPSHOTS = "/.snapshots"
_RECENT_HANDOFFS = 20
_MIRRORS = ("/why", "/history")


def _is_mirrored(path: str) -> bool:
    return not any(paths.within(path, mirror) for mirror in _MIRRORS)


def mirrored_link(mirror: str, tree: "Tree", path: str) -> str | None:
    """`/why/repo` leads where `/repo` does, but inside `/why`."""
    from dhee.vfs.views.callers import OUTSIDE

    if path == paths.join(OUTSIDE, places.LATEST) and (newest := tree.documents.newest(places.HANDOFF)):
        return mirror + newest.path
    entry = tree.stat(path) if _is_mirrored(path) else None
    if entry is None or not entry.is_link or entry.blob is not None:
        return None
    return mirror + os.path.normpath(paths.join(paths.split(path)[0], tree.readlink(path)))


def is_folder(tree: "Tree", path: str) -> bool:
    entry = tree.stat(path) if _is_mirrored(path) else None
    return entry is not None and entry.is_dir


def why(tree: "Tree", path: str) -> Content | None:
    from dhee.memory.past import provenance
    from dhee.vfs.subjects import explain

    folder, name = paths.split(path)
    found = explain(tree, folder if name == ".why" else path) if _is_mirrored(path) else None
    return Content.of(provenance.render(found).encode()) if found else None


def versions(tree: "Tree", path: str) -> dict[str, Document]:
    """Each text that `path` has held, oldest first, by a name such as `001-2026-03-01T093000Z.md`."""
    found: dict[str, Document] = {}
    previous = None
    for revision in revisions.at_path(tree.memory.db, path):
        document = revision.document
        if document.live and document.is_file and (document.blob, document.size) != previous:
            stamp = times.iso(revision.step.at).replace(":", "")
            found[f"{len(found) + 1:03}-{stamp}{os.path.splitext(path)[1][:20]}"] = document
            previous = document.blob, document.size
    return found


def _versions(tree: "Tree", path: str) -> dict[str, Document]:
    return tree.recent(("versions", path), lambda: versions(tree, path))


def version_names(tree: "Tree", path: str) -> list[str]:
    return list(_versions(tree, path))


def version(tree: "Tree", path: str) -> Content | None:
    owner, name = paths.split(path)
    document = _versions(tree, owner).get(name) if re.match(r"\d{3,}-\d{4}-", name) else None
    if document is None:
        return None
    return Content(document.size, lambda at, size: tree.documents.read(document)[at : at + size], document.mtime)


def has_history(tree: "Tree", path: str) -> bool:
    db = tree.memory.db
    return bool(revisions.last_at(db, path)) or is_folder(tree, path) or revisions.ever_held(db, path)


def _latest(project: str, branch: str) -> str:
    return f"{places.handoffs_folder(project)}/{branch}/{places.LATEST}"


def handoff_names(tree: "Tree", project: str, branch: str) -> list[str]:
    return version_names(tree, _latest(project, branch))[-_RECENT_HANDOFFS:]


def handoff_version(tree: "Tree", project: str, branch: str, name: str) -> str | None:
    latest = _latest(project, branch)
    return f"/history{latest}/{name}" if name in _versions(tree, latest) else None


def snapshot_names(tree: "Tree") -> list[str]:
    return [snapshot.name for snapshot in revisions.snapshots(tree.memory.db)]


def snapshot_link(tree: "Tree", name: str) -> str | None:
    return paths.join(SNAPSHOTS, name) if revisions.snapshot(tree.memory.db, name) else None
