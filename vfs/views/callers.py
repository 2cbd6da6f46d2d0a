"""The links that lead somewhere else for each caller, and the handoff of a caller outside any project."""

from typing import TYPE_CHECKING

from dhee.memory.core import places, projects
from dhee.memory.team import folders
from dhee.store import paths
from dhee.vfs.entries import Content

if TYPE_CHECKING:
    from dhee.vfs.tree import Tree

OUTSIDE = f"/.in/{places.GLOBAL}/handoff"


def _name(tree: "Tree") -> str | None:
    checkout = tree.memory.checkout
    return projects.name_for(tree.memory.db, checkout) if checkout else None


def project(tree: "Tree") -> str:
    number = _other_checkout(tree)
    folder = places.project_folder(_name(tree) or places.NO_PROJECT)
    return f"{folder}/{places.CHECKOUTS}/{number}" if number else folder


def _other_checkout(tree: "Tree") -> int | None:
    """The number of the caller's work tree, if it has entries of its own."""
    own = None if tree.snapshot else folders.own(tree.memory)
    return own.id if own and not own.is_main else None


def _asker(tree: "Tree") -> str:
    number = _other_checkout(tree)
    return f".{number}" if number else _name(tree) or places.GLOBAL


def search(tree: "Tree") -> str:
    return f"/.in/{_asker(tree)}/search"


def context(tree: "Tree") -> str:
    return f"/.in/{_asker(tree)}/context"


def handoff(tree: "Tree") -> str:
    from dhee.memory.handoffs.handoff import branch_folder

    return branch_folder(tree.memory) if tree.memory.checkout or tree.snapshot else OUTSIDE


def stored_path(path: str) -> str:
    """Where a write to `path` is kept: outside any project, a handoff is read from all but written to none."""
    if paths.split(path)[0] != OUTSIDE:
        return path
    return paths.join(places.OUTSIDE_HANDOFFS, paths.split(path)[1])


def outside_names(tree: "Tree") -> list[str]:
    return [places.LATEST, *(document.name for document in tree.documents.children(places.OUTSIDE_HANDOFFS))]


def outside_recent(tree: "Tree") -> str:
    newest = tree.documents.newest(places.HANDOFF)
    return paths.join(newest.folder if newest else places.OUTSIDE_HANDOFFS, "recent")


def outside_file(tree: "Tree", name: str) -> Content | None:
    from dhee.memory.handoffs.handoff import heading

    own = tree.documents.at(paths.join(places.OUTSIDE_HANDOFFS, name))
    document = tree.documents.newest(places.HANDOFF) if name == places.LATEST else own
    if document is None:
        return None
    data, head = tree.documents.read(document), heading(document.path).encode()
    return Content.of(data if document == own or data.startswith(head) else head + data, document.mtime)
