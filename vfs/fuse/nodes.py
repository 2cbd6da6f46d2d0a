"""The inodes that the kernel knows, and what is cached about each. Used only from the trio loop.

An inode stands for a path. When another process changes that path, the inode's attributes are invalidated, which
never blocks; the kernel then asks again, and drops its pages at the next open. Missing names are never cached.
Invalidating a name or pages waits on kernel locks, so it is done only for a name that is gone, and from a thread.
"""

import itertools
import os
import stat
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyfuse3
from pyfuse3 import EntryAttributes, InodeT

from dhee.memory.core.routes import DirEntry

if TYPE_CHECKING:
    from dhee.vfs.fuse.drafts import Draft

_TIMEOUT = 60  # seconds; the change log, not this, keeps the kernel current
_UID, _GID = os.getuid(), os.getgid()


class Node:
    __slots__ = (
        "attributes", "children", "draft", "entry", "handles", "inode", "listing", "lookups", "name", "paged",
        "parent", "stamp",
    )  # fmt: skip

    def __init__(self, inode: int, parent: "Node | None", name: bytes, entry: DirEntry) -> None:
        self.inode = InodeT(inode)
        self.parent = parent  # None for the root, and for a node that has lost its name
        self.name = name
        self.entry = entry  # the last that was seen
        self.attributes: EntryAttributes | None = None  # set while `entry` is known to be current
        self.children: dict[bytes, Node] | None = None
        self.listing: list[tuple[bytes, Node]] | None = None
        self.stamp = 0  # counts invalidations here and just below, so that an answer they overtook is not cached
        self.lookups = 0
        self.handles = 0
        self.paged = False  # whether the kernel's cached pages are of the current content
        self.draft: Draft | None = None

    @property
    def path(self) -> str | None:
        if self.parent is None:
            return "/" if self.inode == pyfuse3.ROOT_INODE else None
        folder = self.parent.path
        return folder and f"{folder.rstrip('/')}/{os.fsdecode(self.name)}"

    def child(self, name: bytes) -> "Node | None":
        return self.children.get(name) if self.children else None

    def is_a(self, mode: int) -> bool:
        return stat.S_IFMT(mode) == stat.S_IFMT(self.entry.mode)

    def describe(self, entry: DirEntry, *, cached: bool, links: int = 1) -> EntryAttributes:
        found = EntryAttributes()
        found.st_ino = self.inode
        found.st_mode = pyfuse3.ModeT(entry.mode)
        found.st_nlink = links
        found.st_uid, found.st_gid = _UID, _GID
        found.st_size = entry.size
        found.st_blksize, found.st_blocks = 4096, entry.blocks
        found.st_atime_ns = found.st_ctime_ns = found.st_mtime_ns = entry.mtime
        found.entry_timeout = found.attr_timeout = _TIMEOUT if cached else 0
        return found

    def learn(self, entry: DirEntry, *, current: bool) -> EntryAttributes:
        """Take in what the tree said, and give the attributes to answer with."""
        if self.draft:
            return self.describe(self.draft.entry(entry), cached=False)
        if self.attributes is None:
            if entry != self.entry:
                self.entry, self.paged = entry, False
            if not current or entry.live:
                return self.describe(entry, cached=False)
            self.attributes = self.describe(entry, cached=True)
        return self.attributes

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in (self.children or {}).values():
            yield from child.walk()


class Nodes:
    def __init__(self, root: DirEntry) -> None:
        self.root = Node(pyfuse3.ROOT_INODE, None, b"", root)
        self.by_inode = {self.root.inode: self.root}
        self._numbers = itertools.count(pyfuse3.ROOT_INODE + 1)
        self._again: list[InodeT] = []

    def adopt(self, parent: Node, name: bytes, entry: DirEntry) -> Node:
        """The node for `name`. An inode cannot change its type, so a folder in a file's place gets a new one."""
        node = parent.child(name)
        if node is None or not node.is_a(entry.mode):
            node = Node(next(self._numbers), None, name, entry)
            self.by_inode[node.inode] = node
            self.place(node, parent, name)
        return node

    def place(self, node: Node, parent: Node, name: bytes) -> None:
        if replaced := parent.child(name):
            self.detach(replaced)
        self.detach(node)
        node.parent, node.name = parent, name
        if parent.children is None:
            parent.children = {}
        parent.children[name] = node

    def detach(self, node: Node) -> None:
        if node.parent and node.parent.children:
            del node.parent.children[node.name]
            node.parent.listing = None
        node.parent = node.attributes = None

    def forget(self, inode: InodeT, count: int) -> None:
        node = self.by_inode.get(inode)
        if node is None or node is self.root:
            return
        node.lookups -= count
        if node.lookups <= 0 and not any(inner.lookups > 0 or inner.handles for inner in node.walk()):
            self.detach(node)
            for inner in node.walk():
                self.by_inode.pop(inner.inode, None)

    def invalidate_path(self, path: str) -> Node | None:
        """Forget what is cached at and below `path`, and about the folder that holds it. Gives its node."""
        node = self.root
        for name in os.fsencode(path).split(b"/")[1:] if path != "/" else ():
            parent, child = node, node.child(name)
            if child is None:
                self.invalidate(parent)
                return None
            node = child
        if node.parent:
            self.invalidate(node.parent)
        for inner in node.walk():
            self.invalidate(inner)
        return node

    def invalidate(self, node: Node) -> None:
        node.stamp += 1
        node.listing = None
        node.paged = False
        if node.parent:
            node.parent.stamp += 1
        if node.attributes is not None:
            node.attributes = None
            self._again.append(node.inode)
            _tell_kernel(node.inode)

    def repeat_invalidations(self) -> None:
        """An answer that was on its way when its inode was invalidated may have been cached after all."""
        inodes, self._again = self._again, []
        for inode in inodes:
            _tell_kernel(inode)


def _tell_kernel(inode: InodeT) -> None:
    try:  # noqa: SIM105  (`suppress` doubles the time of invalidating a whole tree)
        pyfuse3.invalidate_inode(inode, attr_only=True)
    except OSError:
        pass  # The kernel has dropped it already, or the mount is going away.
