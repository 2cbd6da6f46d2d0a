"""The folders that mirror a team's entries. Looking one up is when it is brought up to date."""

from typing import TYPE_CHECKING

from dhee.memory.core import places
from dhee.memory.team import folders

if TYPE_CHECKING:
    from dhee.vfs.tree import Tree

_SHARED = ("handoff", "memories", "shared")


def has_context(tree: "Tree", project: str) -> bool:
    if not tree.snapshot and (checkout := folders.behind(tree.memory, places.project_folder(project))):
        folders.keep_up(tree.memory, checkout)
    return project != places.GLOBAL


def is_checkout(tree: "Tree", project: str, number: str) -> bool:
    path = f"{places.project_folder(project)}/{places.CHECKOUTS}/{number}"
    checkout = folders.behind(tree.memory, path) if places.checkout_number(path) else None
    if checkout is None or folders.folder_of(tree.memory, checkout) != f"{path}/context":
        return False
    folders.keep_up(tree.memory, checkout)
    return True


def link_names(tree: "Tree", project: str, number: str) -> tuple[str, ...]:
    return _SHARED


def link(tree: "Tree", project: str, number: str, name: str) -> str | None:
    return f"{places.project_folder(project)}/{name}" if name in _SHARED else None
