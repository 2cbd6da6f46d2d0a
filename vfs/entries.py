"""What the tree is made of: entries, and the kinds of route that produce them."""

import stat
from collections.abc import Callable, Iterable
from typing import NamedTuple

from dhee.store.documents import Document

DIRECTORY = stat.S_IFDIR | 0o755
READ_ONLY = stat.S_IFREG | 0o444
SYMLINK = stat.S_IFLNK | 0o777


class DirEntry(NamedTuple):
    name: str
    mode: int
    size: int
    mtime: int  # nanoseconds
    blob: int | None = None  # where a stored file's bytes are
    live: bool = False  # computed: it can change with nothing in the change log, so it must not be cached

    @property
    def is_dir(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def blocks(self) -> int:
        """In units of 512 bytes, as `stat` counts."""
        return -(-self.size // 512)

    @classmethod
    def of(cls, document: Document) -> "DirEntry":
        return cls(document.name, document.mode, document.size, document.mtime, document.blob)


class Content(NamedTuple):
    """A file's bytes, which need not all be in memory."""

    size: int
    read: Callable[[int, int], bytes]  # offset, length
    mtime: int | None = None
    pointer: str | None = None  # if these are the bytes behind one, whose reading counts as an expansion

    @classmethod
    def of(cls, data: bytes, mtime: int | None = None) -> "Content":
        return cls(len(data), lambda offset, length: data[offset : offset + length], mtime)


# A route's functions take the tree, and then the value of each {part} of its pattern. A last part written {part...}
# takes the rest of the path. None means that nothing is there. A name that begins with a dot is not listed.


class Dir(NamedTuple):
    """Lists the fixed routes below it, what `entries` names, and the documents stored in it."""

    pattern: str
    entries: Callable[..., Iterable[str]] | None = None
    exists: Callable[..., bool] | None = None
    live: bool = False


class File(NamedTuple):
    pattern: str
    read: Callable[..., Content | None]
    mode: int = READ_ONLY


class Link(NamedTuple):
    """A link with no {part} in its last name is always there, and is asked for its target only when it is followed."""

    pattern: str
    target: Callable[..., str | None]


class Blank(NamedTuple):
    """A stored file that is there, and empty, before anything has been written to it."""

    pattern: str


Route = Dir | File | Link | Blank
