"""Reading the tree.

Paths here are physical, as a kernel hands them over: absolute, with no link or dot before the last name, and with
each folder on the way already looked up. `dhee.vfs.lookup` makes one from what a user typed.
"""

import errno
import os
import time
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Any, TypeVar, cast

from dhee.memory.core import Memory, places
from dhee.memory.core.places import SNAPSHOTS
from dhee.memory.core.routes import DIRECTORY, SYMLINK, Blank, Content, Dir, DirEntry, File, Link, Route
from dhee.store import paths
from dhee.store.documents import FILE, Documents, changes, revisions
from dhee.store.documents.reader import read_blob
from dhee.store.documents.revisions import Snapshot
from dhee.store.errors import NotFound, PathError
from dhee.store.text import valid
from dhee.vfs import lookup, routes

T = TypeVar("T")

# One `cat` of a computed file looks it up five times.
_recent: dict[Hashable, tuple[float, Any]] = {}
_RECENT_SECONDS = 2.0


class Tree:
    def __init__(
        self, memory: Memory, snapshot: Snapshot | None = None, *, opened: set[str] | None = None, cwd: str = "/"
    ) -> None:
        self._cwd = cwd
        self._opened = set() if opened is None else opened  # gains each pointer that is opened
        self.memory = memory
        self.snapshot = snapshot
        self.documents = Documents(memory.db, snapshot.revision) if snapshot else memory.documents
        self._table = routes.table(of_a_snapshot=snapshot is not None)

    def resolve(self, path: str, *, follow: bool = True) -> tuple[str, DirEntry | None]:
        """The physical path for one that a user typed, and what is there. Only the last name may be missing."""
        return lookup.resolve(self, path, self._cwd, follow=follow)

    def stat(self, path: str) -> DirEntry | None:
        if valid(path) != path or "\0" in path:
            return None
        if inner := self._in_snapshot(path):
            entry = inner[0].stat(inner[1])
            return entry and entry._replace(name=paths.split(path)[1])
        if found := self._route(path):
            return found[2]
        document = self.documents.at(path)
        if document is None and any(isinstance(route, Blank) for route, _ in self._table.matching(path)):
            return DirEntry(paths.split(path)[1], FILE, 0, self._born)
        return DirEntry.of(document) if document else None

    def is_fixed(self, path: str) -> bool:
        """Whether a route, and not a document, is at `path`."""
        return paths.within(path, SNAPSHOTS) or self._route(path) is not None

    def entries(self, path: str) -> list[DirEntry]:
        """A folder's entries, in the order of their names."""
        if inner := self._in_snapshot(path):
            return inner[0].entries(inner[1])
        stored = [DirEntry.of(document) for document in self.documents.children(path)]
        found = self._route(path)
        if found is None or not isinstance(found[0], Dir):
            return stored
        names = [*self._table.fixed_names(path), *(found[0].entries(self, *found[1]) if found[0].entries else ())]
        if not names:
            return stored
        routed = (self.stat(paths.join(path, name)) if isinstance(name, str) else name for name in names)
        return sorted({entry.name: entry for entry in (*stored, *routed) if entry}.values())

    def is_live_folder(self, path: str) -> bool:
        """Whether a folder's listing can change with nothing in the change log under its own path."""
        return any(isinstance(route, Dir) and (route.entries or route.live) for route, _ in self._table.matching(path))

    def open(self, path: str) -> Content:
        if inner := self._in_snapshot(path):
            return inner[0].open(inner[1])
        for route, values in self._table.matching(path):
            if isinstance(route, File) and (content := route.read(self, *values)):
                self._opened.update(filter(None, [content.pointer]))
                return content
        with self.memory.db.reading():
            entry = self.stat(path)
            if entry is None:
                raise NotFound(path)
            if entry.is_dir:
                raise PathError(errno.EISDIR, path)
            return Content.of(read_blob(self.memory.db, entry.blob, entry.size), entry.mtime)

    def read(self, path: str) -> bytes:
        content = self.open(path)
        return content.read(0, content.size)

    def last_bytes(self, path: str | None, entry: DirEntry) -> bytes:
        """What a file that was seen as `entry` holds, even if it has been removed since."""
        return self.read(path) if path and entry.live else read_blob(self.memory.db, entry.blob, entry.size)

    def readlink(self, path: str) -> str:
        """A route's link is relative, so that it holds on the mount, in the shell and in a snapshot."""
        if inner := self._in_snapshot(path):
            return inner[0].readlink(inner[1])
        for route, values in self._table.matching(path):
            if isinstance(route, Link) and (target := route.target(self, *values)):
                return os.path.relpath(target, paths.split(path)[0])
        return self.read(path).decode(errors="surrogateescape")

    def files(self, path: str, holding: bytes = b"") -> Iterator[tuple[str, bytes]]:
        """The regular files below a folder and their bytes, depth first and following no link.

        Files without `holding` may be left out. Stored folders are read in one query: this is what `grep -r` runs on.
        """
        if inner := self._in_snapshot(path):
            top = path.removesuffix(inner[1].rstrip("/"))
            yield from ((top + name, data) for name, data in inner[0].files(inner[1], holding))
        elif places.area_of(path):
            found = self.documents.contents(path, holding)
            # With "/" as the least character, the order of whole paths is the order of a walk.
            walk = sorted((f"{folder}/{name}".replace("/", "\0"), data) for folder, name, data in found)
            yield from ((name.replace("\0", "/"), data) for name, data in walk)
        else:
            for entry in self.entries(path):
                child = paths.join(path, entry.name)
                if entry.is_link or self._table.keeps_grep_out(child):
                    continue
                if entry.is_dir:
                    yield from self.files(child, holding)
                else:
                    yield child, self.read(child)

    def recent(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, or what it gave a moment ago if nothing has changed since."""
        now = time.monotonic()
        for stale in [key for key, (made, _) in _recent.copy().items() if now - made > _RECENT_SECONDS]:
            _recent.pop(stale, None)
        key = (self.memory.db.path, changes.position(self.memory.db), key)
        known = _recent.get(key)
        if known is None:
            value = compute()
            known = _recent[key] = (time.monotonic(), value)
        return cast(T, known[1])

    @cached_property
    def _born(self) -> int:
        return int(changes.created(self.memory.db) * 1e9)

    def _route(self, path: str) -> tuple[Route, list[str], DirEntry] | None:
        name = paths.split(path)[1]
        for route, values in self._table.matching(path):
            if isinstance(route, Dir):
                if route.exists is None or route.exists(self, *values):
                    return route, values, DirEntry(name, DIRECTORY, 0, self._born, live=route.live)
            elif isinstance(route, File) and route.size:
                if (size := route.size(self, *values)) is not None:
                    return route, values, DirEntry(name, route.mode, size, self._born, live=True)
            elif isinstance(route, File):
                if content := route.read(self, *values):
                    mtime = content.mtime or self._born
                    return route, values, DirEntry(name, route.mode, content.size, mtime, live=True)
            elif isinstance(route, Blank):
                return None
            elif not route.pattern.endswith("}"):
                return route, values, DirEntry(name, SYMLINK, 0, self._born)
            elif route.target(self, *values):
                return route, values, DirEntry(name, SYMLINK, 0, self._born, live=True)
        return None

    def _in_snapshot(self, path: str) -> "tuple[Tree, str] | None":
        if self.snapshot or not path.startswith(SNAPSHOTS + "/"):
            return None
        name, _, rest = path.removeprefix(SNAPSHOTS + "/").partition("/")
        snapshot = revisions.snapshot(self.memory.db, name)
        return (Tree(self.memory, snapshot), "/" + rest) if snapshot else None
