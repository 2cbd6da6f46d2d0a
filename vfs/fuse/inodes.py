"""The inodes that the kernel knows, and what is cached about each.

An inode stands for a path. When another process changes that path, the inode's attributes are invalidated, which
never blocks; the kernel then asks again, and drops its pages at the next open. Missing names are never cached.
"""

import errno
import itertools
import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from dhee.memory.core.routes import DIRECTORY, DirEntry
from dhee.store import paths
from dhee.vfs.fuse.drafts import Draft

ROOT = 1


class Errno(Exception):
    """An answer for the kernel that needs no message. Unlike a DheeError, it is not a refusal by the tree."""

    def __init__(self, code: int) -> None:
        self.errno = code


@dataclass(slots=True)
class Attributes:
    """An answer to `stat`."""

    number: int
    entry: DirEntry
    is_current: bool = False  # The kernel may cache them. An invalidation clears this, even on their way there.
    links: int = 1
    translated: Any = None  # the adapter's own form of current attributes, which it builds once


@dataclass(slots=True, eq=False, repr=False)
class Inode:
    number: int
    name: bytes
    entry: DirEntry  # the last that was seen
    parent: "Inode | None" = None  # None for the root, and for an inode that has lost its name
    attributes: Attributes | None = None  # set while `entry` is known to be current
    children: "dict[bytes, Inode] | None" = None
    listing: "list[tuple[bytes, Inode]] | None" = None  # set while it is known to be current
    lists_all: bool = False  # a name that is not in `listing` does not exist
    stamp: int = 0  # counts invalidations of this inode and its children, so that an outdated answer is not cached
    lookups: int = 0
    handles: int = 0
    paged: bool = False  # the kernel's cached pages hold the current content
    draft: Draft | None = None

    @property
    def path(self) -> str | None:
        if self.parent is None:
            return "/" if self.number == ROOT else None
        folder = self.parent.path
        return folder and f"{folder.rstrip('/')}/{os.fsdecode(self.name)}"

    def require_path(self, name: bytes | None = None) -> str:
        """The path of this inode, or of `name` in it. Fails if the inode has lost its name."""
        path = self.path
        if path is None:
            raise Errno(errno.ESTALE if name is None else errno.ENOENT)
        return path if name is None else paths.join(path, os.fsdecode(name))

    def child(self, name: bytes) -> "Inode | None":
        return self.children.get(name) if self.children else None

    def has_type_of(self, entry: DirEntry) -> bool:
        return stat.S_IFMT(entry.mode) == stat.S_IFMT(self.entry.mode)

    def known_attributes(self) -> Attributes | None:
        """Returns None if the tree has to be asked."""
        return Attributes(self.number, self.draft.entry(self.entry)) if self.draft else self.attributes

    def update(self, entry: DirEntry, *, is_current: bool) -> Attributes:
        """Record the entry that the tree gave, and return the attributes to answer with."""
        if known := self.known_attributes():
            return known
        if entry != self.entry:
            self.entry, self.paged = entry, False
        attributes = Attributes(self.number, entry, is_current and not entry.live)
        if attributes.is_current:
            self.attributes = attributes
        return attributes

    def walk(self) -> Iterator["Inode"]:
        yield self
        for child in (self.children or {}).values():
            yield from child.walk()

    def attach(self, parent: "Inode", name: bytes) -> None:
        if replaced := parent.child(name):
            replaced.detach()
        self.detach()
        self.parent, self.name = parent, name
        if parent.children is None:
            parent.children = {}
        parent.children[name] = self

    def detach(self) -> None:
        if self.parent and self.parent.children:
            del self.parent.children[self.name]
            self.parent.listing = None
        if self.attributes:
            self.attributes.is_current = False
        self.parent = self.attributes = None


class Inodes(dict[int, Inode]):
    """Inodes by number. `tell_kernel` drops the kernel's copy of an inode's attributes, and must not block."""

    def __init__(self, tell_kernel: Callable[[int], None]) -> None:
        self[ROOT] = Inode(ROOT, b"", DirEntry("", DIRECTORY, 0, 0))
        self._tell_kernel = tell_kernel
        self._numbers = itertools.count(ROOT + 1)
        self._just_invalidated: list[int] = []

    def adopt(self, parent: Inode, name: bytes, entry: DirEntry) -> Inode:
        """Find or make the inode for `name`. An inode keeps its type, so a folder in a file's place gets a new one."""
        inode = parent.child(name)
        if inode is None or not inode.has_type_of(entry):
            inode = Inode(next(self._numbers), name, entry)
            self[inode.number] = inode
            inode.attach(parent, name)
        return inode

    def forget(self, number: int, lookups: int) -> None:
        inode = self.get(number)
        if inode is None or number == ROOT:
            return
        inode.lookups -= lookups
        if not any(inner.lookups > 0 or inner.handles for inner in inode.walk()):
            inode.detach()
            for inner in inode.walk():
                self.pop(inner.number, None)

    def invalidate_path(self, path: str) -> Inode | None:
        """Drop what is cached at and below `path`, and about its folder. Returns the path's inode, if it has one."""
        inode = self[ROOT]
        for name in filter(None, os.fsencode(path).split(b"/")):
            child = inode.child(name)
            if child is None:
                self.invalidate(inode)
                return None
            inode = child
        if inode.parent:
            self.invalidate(inode.parent)
        for inner in inode.walk():
            self.invalidate(inner)
        return inode

    def invalidate(self, inode: Inode) -> None:
        inode.stamp += 1
        inode.listing = None
        inode.paged = False
        if inode.parent:
            inode.parent.stamp += 1
        if inode.attributes:
            inode.attributes.is_current = False
            inode.attributes = None
            self._just_invalidated.append(inode.number)
            self._tell_kernel(inode.number)

    def set_draft(self, inode: Inode, draft: Draft | None) -> None:
        inode.draft = draft
        self.invalidate(inode)

    def repeat_invalidations(self) -> None:
        """An answer that was on its way to the kernel when its inode was invalidated may have been cached after all."""
        numbers, self._just_invalidated = self._just_invalidated, []
        for number in numbers:
            self._tell_kernel(number)
