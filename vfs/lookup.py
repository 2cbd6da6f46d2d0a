"""From what a user typed to a place in the tree. Nothing here can reach a host file."""

import errno
import os
from collections.abc import Iterator

from dhee.memory.core import View, places
from dhee.memory.core.routes import DirEntry
from dhee.store import paths
from dhee.store.errors import NotFound, PathError

_MOST_LINKS = 40


def _host_names(tree: View) -> Iterator[str]:
    """What the root is called on the host."""
    home = os.path.expanduser("~")
    yield from ("~/dhee", f"{home}/dhee")
    if mounted := tree.memory.home.mount_point():
        yield from (mounted, "~" + mounted.removeprefix(home))


def in_tree(tree: View, path: str) -> str:
    """`/x` for `~/dhee/x`, and for the mount's own path to it."""
    if path.startswith(("/", "~")):
        for root in sorted(_host_names(tree), key=len, reverse=True):
            if paths.within(path, root):
                return path.removeprefix(root) or "/"
    return path


def resolve(tree: View, path: str, cwd: str = "/", *, follow: bool = True) -> tuple[str, DirEntry | None]:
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
