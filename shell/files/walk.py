"""What the commands that walk folders share: ls, find, tree, diff, rm and grep."""

import errno
import time
from typing import NamedTuple

from dhee.memory.core.routes import DirEntry
from dhee.shell.call import Call
from dhee.store import paths
from dhee.store.errors import PathError

FULL_TIME = "%Y-%m-%d %H:%M:%S.%N %z"

# Followed links can make a tree deeper, and exponentially larger, than anything that is stored.
_DEEPEST = 160
_MOST_LINKED_FOLDERS = 100_000


class Visit(NamedTuple):
    shown: str  # the path as the user would write it
    path: str  # the physical path, with no links in it
    entry: DirEntry
    above: tuple[str, ...] = ()  # the physical folders that the walk came through

    @property
    def loops(self) -> bool:
        return self.entry.is_dir and self.path in self.above

    @property
    def mark(self) -> str:
        """The character that -F puts after the name."""
        if self.entry.is_dir or self.entry.is_link:
            return "/" if self.entry.is_dir else "@"
        return "*" if self.entry.mode & 0o111 else ""

    def named(self, name: str) -> "Visit":
        return self._replace(entry=self.entry._replace(name=name))

    def modified(self, form: str) -> str:
        """Format the time of the last change with `strftime`. %N stands for the nanoseconds."""
        seconds, fraction = divmod(self.entry.mtime, 10**9)
        return time.strftime(form.replace("%N", f"{fraction:09}"), time.localtime(seconds))


def last_name(typed: str) -> str:
    return typed.rstrip("/").rpartition("/")[2]


class Walk:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._linked_folders = 0

    def start(self, typed: str, *, follow: bool = True) -> Visit:
        return Visit(typed, *self._call.existing(typed, follow=follow))

    def children(self, folder: Visit) -> list[Visit]:
        shown, path = paths.join(folder.shown, ""), paths.join(folder.path, "")
        above = (*folder.above, folder.path)
        entries = self._call.tree.entries(folder.path)
        return [Visit(shown + entry.name, path + entry.name, entry, above) for entry in entries]

    def target(self, node: Visit) -> Visit:
        """Return what a link leads to, under the link's name. A file or a folder is returned as it is."""
        if not node.entry.is_link:
            return node
        try:
            path, entry = self._call.existing(node.path)
        except PathError as error:
            raise PathError(error.errno, node.shown, error.reason) from None
        self._linked_folders += entry.is_dir
        if entry.is_dir and (len(node.above) > _DEEPEST or self._linked_folders > _MOST_LINKED_FOLDERS):
            raise PathError(errno.ELOOP, node.shown)
        return Visit(node.shown, path, entry._replace(name=node.entry.name), node.above)

    def target_or_link(self, node: Visit) -> Visit:
        try:
            return self.target(node)
        except PathError:
            return node

    def read(self, node: Visit) -> bytes:
        return self._call.tree.last_bytes(node.path, node.entry)
