"""What a verb's X stands for: a path, a name or an id, also of something that was removed."""

from dhee.memory.core import DirEntry, Document, View, places
from dhee.memory.learnings import learnings
from dhee.store import paths, pointers
from dhee.store.documents import revisions
from dhee.store.errors import Invalid, NotFound
from dhee.store.text import valid


def identify(view: View, subject: str) -> str:
    """The physical path of a path, a name or an id. It may be the place of something that was removed."""
    memory = view.memory
    subject = valid(subject)
    path, entry = _resolve_removed(view, subject)
    if entry and path.startswith(places.RAW + "/"):
        return paths.join(places.POINTERS, entry.name)
    if entry or "/" in subject or revisions.last_at(memory.db, path):
        return path
    if known := memory.documents.by_uid(subject):
        return known.path
    if pointers.find(memory.db, subject):
        return paths.join(places.POINTERS, subject)
    named = learnings.namesakes(memory, subject.removesuffix(".md")) or memory.documents.named(subject)
    named = named or memory.documents.by_source(subject)
    places_named = sorted({document.path for document in named if not document.is_aside})
    if len(places_named) > 1:
        raise Invalid(f"{subject} names several things; give one of these paths: {', '.join(places_named[:5])}")
    if not places_named:
        raise NotFound(subject, "no path, name or id like this; `recall` or `ls` shows what there is")
    return places_named[0]


def _resolve_removed(view: View, path: str) -> tuple[str, DirEntry | None]:
    try:
        physical, entry = view.resolve(path, follow=False)
        if entry and entry.is_link and entry.blob is None:  # A user's own link is a document itself.
            physical, entry = view.resolve(path)
    except NotFound:
        folder, _, name = path.rstrip("/").rpartition("/")
        if not folder or name in (".", "..") or path.count("/") > places.DEEPEST * 2:
            raise
        return paths.join(_resolve_removed(view, folder)[0], name), None
    if physical == paths.join(places.OUTSIDE, places.LATEST) and (newest := view.documents.newest(places.HANDOFF)):
        return newest.path, entry
    return physical, entry


def document(view: View, subject: str) -> Document:
    path = identify(view, subject)
    found = view.documents.at(path)
    if found is None and view.stat(path):
        raise NotFound(subject, "not a stored document")
    if found is None:
        was_there = revisions.last_at(view.memory.db, path)
        raise NotFound(subject, f"it was removed; `undo {path}` brings it back" if was_there else "")
    return found
