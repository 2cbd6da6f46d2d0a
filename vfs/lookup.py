"""From what a user typed to a place in the tree. Nothing here can reach a host file."""

import errno
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dhee.memory import places
from dhee.store import paths, pointers
from dhee.store.documents import revisions
from dhee.store.documents.reader import Document
from dhee.store.errors import Invalid, NotFound, PathError
from dhee.store.text import valid
from dhee.vfs.entries import Entry
from dhee.vfs.tree import Tree

if TYPE_CHECKING:
    from dhee.memory.past.provenance import Provenance

_MOST_LINKS = 40


def _host_names(tree: Tree) -> Iterator[str]:
    """What the root is called on the host."""
    home = os.path.expanduser("~")
    yield from ("~/dhee", f"{home}/dhee")
    if mounted := tree.memory.home.mount_point():
        yield from (mounted, "~" + mounted.removeprefix(home))


def in_tree(tree: Tree, path: str) -> str:
    """`/x` for `~/dhee/x`, and for the mount's own path to it."""
    if path.startswith(("/", "~")):
        for root in sorted(_host_names(tree), key=len, reverse=True):
            if paths.within(path, root):
                return path.removeprefix(root) or "/"
    return path


def resolve(tree: Tree, path: str, cwd: str = "/", *, follow: bool = True) -> tuple[str, Entry | None]:
    """The physical path, and what is there. Only the last name may be missing."""
    if not path:
        raise NotFound("''")
    typed = in_tree(tree, path)
    must_be_folder = typed.endswith("/")
    pending = _names(typed if typed.startswith("/") else f"{cwd}/{typed}")
    here, entry = "/", tree.stat("/")
    links = 0
    while pending:
        if entry is None:
            outside = here == places.project_folder(places.NO_PROJECT)
            raise NotFound(path, "/repo leads nowhere outside a git repository" if outside else "")
        if not entry.is_dir:
            raise PathError(errno.ENOTDIR, path)
        name = pending.pop()
        if name == ".":
            continue
        folder = here
        here = paths.split(here)[0] if name == ".." else paths.join(here, name)
        entry = tree.stat(here)
        if entry and entry.is_link and (pending or follow or must_be_folder):
            if (links := links + 1) > _MOST_LINKS:
                raise PathError(errno.ELOOP, path)
            target = in_tree(tree, tree.readlink(here))
            pending += _names(target)
            here = "/" if target.startswith("/") else folder
            entry = tree.stat(here)
    if entry and must_be_folder and not entry.is_dir:
        raise PathError(errno.ENOTDIR, path)
    return here, entry


def _names(path: str) -> list[str]:
    return [name for name in reversed(path.split("/")) if name]


def identify(tree: Tree, subject: str, cwd: str = "/") -> str:
    """The physical path of a path, a name or an id. It may be the place of something that was removed."""
    from dhee.memory import learnings

    memory = tree.memory
    subject = valid(subject)
    path, entry = _resolve_removed(tree, subject, cwd)
    if entry and path.startswith("/.raw/"):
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


def _resolve_removed(tree: Tree, path: str, cwd: str) -> tuple[str, Entry | None]:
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
    if pointer := pointers.find(memory.db, path.removeprefix("/.raw/").removeprefix(places.POINTERS + "/")):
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
