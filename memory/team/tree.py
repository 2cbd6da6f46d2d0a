"""The folders that mirror a team's entries. Looking one up is when it is brought up to date."""

import re
import stat
from functools import cache

from dhee.memory.core import Document, Memory, View, moves, places, registry
from dhee.memory.core.declarations import Move
from dhee.memory.team import folders, names
from dhee.store import paths
from dhee.store.errors import Refused


@cache
def _shared() -> list[str]:
    """What every work tree of a project has in common: all of its folder but the team's entries."""
    tops = (paths.split(area.pattern) for area in registry.areas())
    routes = (paths.split(route.pattern) for area in registry.areas() for route in area.routes)
    listed = {name for folder, name in (*tops, *routes) if folder == "/projects/{project}" and name[0] not in ".{"}
    return sorted(listed - {"context"})


def has_context(view: View, project: str) -> bool:
    if not view.snapshot and (checkout := folders.behind(view.memory, places.project_folder(project))):
        folders.keep_up(view.memory, checkout)
    return project != places.GLOBAL


def is_checkout(view: View, project: str, number: str) -> bool:
    path = f"{places.project_folder(project)}/{places.CHECKOUTS}/{number}"
    checkout = folders.behind(view.memory, path) if places.checkout_number(path) else None
    if checkout is None or names.folder_of(view.memory, checkout) != f"{path}/context":
        return False
    folders.keep_up(view.memory, checkout)
    return True


def link_names(view: View, project: str, number: str) -> list[str]:
    return _shared()


def link(view: View, project: str, number: str, name: str) -> str | None:
    return f"{places.project_folder(project)}/{name}" if name in _shared() else None


def admits(path: str, mode: int, aside: str | None) -> str:
    is_in_place = stat.S_ISREG(mode) and paths.split(path)[0] == places.area_of(path)
    if not is_in_place or not (aside or re.search(r"/[^./][^/]*\.md$", path)):
        raise Refused(path, "an entry is one file named NAME.md")
    return aside or places.ENTRY


def check(memory: Memory, path: str, is_dir: bool) -> None:
    folders.require_linked(memory, path)


def on_move(memory: Memory, entry: Document, target: str) -> Move | None:
    """An entry can only be renamed."""
    return moves.relocate if entry.folder == paths.split(target)[0] else None
