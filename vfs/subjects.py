"""What a verb's X stands for: a path, a name or an id, also of something that was removed."""

from typing import TYPE_CHECKING

from dhee.memory.core import Document, places
from dhee.store import paths, pointers
from dhee.store.documents import revisions
from dhee.store.errors import Invalid, NotFound
from dhee.store.text import valid
from dhee.vfs.entries import DirEntry
from dhee.vfs.lookup import resolve
from dhee.vfs.tree import Tree

if TYPE_CHECKING:
    from dhee.memory.past.provenance import Provenance


def identify(tree: Tree, subject: str, cwd: str = "/") -> str:
    """The physical path of a path, a name or an id. It may be the place of something that was removed."""
    from dhee.memory.learnings import learnings

    memory = tree.memory
    subject = valid(subject)
    path, entry = _resolve_removed(tree, subject, cwd)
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


def _resolve_removed(tree: Tree, path: str, cwd: str) -> tuple[str, DirEntry | None]:
    from dhee.vfs.views.callers import OUTSIDE

    try:
        physical, entry = resolve(tree, path, cwd, follow=False)
        if entry and entry.is_link and entry.blob is None:  # A user's own link is a document itself.
            physical, entry = resolve(tree, path, cwd)
    except NotFound:
        folder, _, name = path.rstrip("/").rpartition("/")
        if not folder or name in (".", "..") or path.count("/") > places.DEEPEST * 2:
            raise
        return paths.join(_resolve_removed(tree, folder, cwd)[0], name), None
    if physical == paths.join(OUTSIDE, places.LATEST) and (newest := tree.documents.newest(places.HANDOFF)):
        return newest.path, entry
    return physical, entry


def document(tree: Tree, subject: str, cwd: str = "/") -> Document:
    path = identify(tree, subject, cwd)
    found = tree.documents.at(path)
    if found is None and tree.stat(path):
        raise NotFound(subject, "not a stored document")
    if found is None:
        raise NotFound(
            subject, f"it was removed; `undo {path}` brings it back" * bool(revisions.last_at(tree.memory.db, path))
        )
    return found


def explain(tree: Tree, path: str) -> "Provenance | None":
    """The provenance of what is at `path`, or of what last was."""
    from dhee.memory.past import provenance

    memory = tree.memory
    if pointer := pointers.find(memory.db, path.removeprefix(places.RAW + "/").removeprefix(places.POINTERS + "/")):
        return provenance.explain_pointer(memory, pointer)
    found = memory.documents.at(path)
    if found and found.is_dir and path == places.learning_root(path):
        found = memory.documents.at(paths.join(path, places.SKILL_MD)) or found
    if found and not found.is_dir:
        return provenance.explain(memory, found)
    if entry := tree.stat(path):
        generated = provenance.Provenance(
            path=path, facts={"kind": "made by Dhee when it is read"}, links=[], trials=[], history=[]
        )
        return provenance.explain_folder(memory, path) if entry.is_dir else generated
    last = revisions.last_at(memory.db, path)
    found = memory.documents.by_id(last.document.id) if last else None
    return provenance.explain(memory, found) if found else None
