"""/why, /history and /snapshots."""

import os
import re

from dhee.memory.core import Content, Document, View, places
from dhee.store import paths, times
from dhee.store.documents import revisions

_MIRRORS = ("/why", "/history")


def _is_mirrored(path: str) -> bool:
    return not any(paths.within(path, mirror) for mirror in _MIRRORS)


def why_link(view: View, path: str) -> str | None:
    return _mirrored_link("/why", view, path)


def history_link(view: View, path: str) -> str | None:
    return _mirrored_link("/history", view, path)


def _mirrored_link(mirror: str, view: View, path: str) -> str | None:
    """`/why/repo` leads where `/repo` does, but inside `/why`."""
    if path == paths.join(places.OUTSIDE, places.LATEST) and (newest := view.documents.newest(places.HANDOFF)):
        return mirror + newest.path
    entry = view.stat(path) if _is_mirrored(path) else None
    if entry is None or not entry.is_link or entry.blob is not None:
        return None
    return mirror + os.path.normpath(paths.join(paths.split(path)[0], view.readlink(path)))


def is_folder(view: View, path: str) -> bool:
    entry = view.stat(path) if _is_mirrored(path) else None
    return entry is not None and entry.is_dir


def why(view: View, path: str) -> Content | None:
    from dhee.memory.past import provenance

    folder, name = paths.split(path)
    found = provenance.explain_path(view, folder if name == ".why" else path) if _is_mirrored(path) else None
    return Content.of(provenance.render(found).encode()) if found else None


def versions(view: View, path: str) -> dict[str, Document]:
    """Each text that `path` has held, oldest first, by a name such as `001-2026-03-01T093000Z.md`."""
    return view.recent(("versions", path), lambda: _read_versions(view, path))


def _read_versions(view: View, path: str) -> dict[str, Document]:
    found: dict[str, Document] = {}
    previous = None
    for revision in revisions.at_path(view.memory.db, path):
        document = revision.document
        if document.live and document.is_file and (document.blob, document.size) != previous:
            stamp = times.iso(revision.step.at).replace(":", "")
            found[f"{len(found) + 1:03}-{stamp}{os.path.splitext(path)[1][:20]}"] = document
            previous = document.blob, document.size
    return found


def version(view: View, path: str) -> Content | None:
    owner, name = paths.split(path)
    document = versions(view, owner).get(name) if re.match(r"\d{3,}-\d{4}-", name) else None
    if document is None:
        return None
    return Content(document.size, lambda at, size: view.documents.read(document)[at : at + size], document.mtime)


def has_history(view: View, path: str) -> bool:
    db = view.memory.db
    return bool(revisions.last_at(db, path)) or is_folder(view, path) or revisions.ever_held(db, path)


def snapshot_names(view: View) -> list[str]:
    return [snapshot.name for snapshot in revisions.snapshots(view.memory.db)]


def snapshot_link(view: View, name: str) -> str | None:
    return paths.join(places.SNAPSHOTS, name) if revisions.snapshot(view.memory.db, name) else None
