"""Listing a folder, and making, removing and renaming what is in it."""

import errno
import itertools
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dhee.store.errors import NotFound
from dhee.vfs.fuse.cached_tree import CachedTree
from dhee.vfs.fuse.inodes import Attributes, Errno, Inode
from dhee.vfs.fuse.open_files import OpenFiles

_ONE_REMOVAL = 2.0  # seconds; removals by one process, this close together, are one `rm -r` and one step to undo

Listing = list[tuple[bytes, Inode]]


class Folders:
    def __init__(self, cache: CachedTree, files: OpenFiles) -> None:
        self._cache, self._inodes, self._files = cache, cache.inodes, files
        self._numbers = itertools.count(1)
        self._open: dict[int, tuple[Inode, Listing]] = {}

    def open(self, number: int) -> int:
        folder = self._inodes[number]
        listing = self._list(folder) if folder.listing is None else folder.listing
        if unsaved := self._files.unsaved_in(folder):
            listing = sorted((dict(listing) | unsaved).items())
        handle = next(self._numbers)
        self._open[handle] = folder, listing
        return handle

    def _list(self, folder: Inode) -> Listing:
        path, stamp = self._cache.present_path(folder), folder.stamp
        with self._cache.reading() as tree:
            entries, is_live, is_route = tree.entries(path), tree.is_live_folder(path), tree.is_fixed(path)
        listing = []
        for count, entry in enumerate(entries, 1):
            name = entry.name.encode()
            inode = self._inodes.adopt(folder, name, entry)
            inode.update(entry, is_current=folder.stamp == stamp)
            listing.append((name, inode))
            is_live = is_live or entry.live
            if count % 2000 == 0:
                with self._cache.lock.released():
                    time.sleep(0.0001)  # A huge folder must not hold up other requests.
        if folder.stamp == stamp and not is_live:
            folder.listing = listing
            folder.lists_all = not is_route  # A route may answer for names that it does not list.
        return listing

    def read(self, handle: int, start: int, emit: Callable[[bytes, Attributes, int], bool]) -> None:
        """Give `emit` each name from position `start` on, and the position after it, until it returns False."""
        folder, listing = self._open[handle]
        for position, (name, inode) in enumerate(((b".", folder), (b"..", folder.parent or folder))):
            if start <= position:
                emit(name, Attributes(inode.number, inode.entry), position + 1)
        for position in range(max(start - 2, 0), len(listing)):
            name, inode = listing[position]
            attributes = inode.attributes
            if attributes is None or inode.parent is not folder or inode.name != name:
                # The entry has changed since the folder was opened: show it as it was, and let nothing be cached.
                inode = folder.child(name) or self._inodes.adopt(folder, name, inode.entry)
                attributes = inode.update(inode.entry, is_current=False)
            if not emit(name, attributes, position + 3):
                break
            inode.lookups += 1

    def release(self, handle: int) -> None:
        self._open.pop(handle, None)

    def mkdir(self, folder: int, name: bytes, mode: int, pid: int) -> Attributes:
        with self._cache.turn():
            path = self._new_path(folder, name)
            with self._cache.writing():
                self._cache.editor(pid).mkdir(path, stat.S_IFDIR | stat.S_IMODE(mode))
        return self._cache.lookup(folder, name)

    def symlink(self, folder: int, name: bytes, target: bytes, pid: int) -> Attributes:
        with self._cache.turn():
            path = self._new_path(folder, name)
            with self._cache.writing():
                self._cache.editor(pid).symlink(path, target)
        return self._cache.lookup(folder, name)

    def remove(self, folder: int, name: bytes, pid: int) -> None:
        parent = self._inodes[folder]
        inode = parent.child(name)
        with self._keeping_bytes(inode), self._cache.turn():
            path = parent.require_path(name)
            if inode and any(inner.draft for inner in inode.walk() if inner is not inode):
                raise Errno(errno.ENOTEMPTY)
            last_pid, last_step, at = self._cache.last_removal or (0, None, 0.0)
            step = last_step if last_pid == pid and time.monotonic() - at < _ONE_REMOVAL else None
            try:
                with self._cache.writing():
                    step = self._cache.editor(pid).remove(path, step=step)
                self._cache.last_removal = pid, step, time.monotonic()
            except NotFound:
                if inode is None or inode.draft is None:
                    raise
            if inode:
                inode.detach()

    def rename(self, folder: int, name: bytes, new_folder: int, new_name: bytes, replace: bool, pid: int) -> None:
        parent, new_parent, editor = self._inodes[folder], self._inodes[new_folder], self._cache.editor(pid)
        inode = parent.child(name)
        if inode and inode.draft:
            self._files.store(inode, editor)
        with self._keeping_bytes(new_parent.child(new_name)), self._cache.turn():
            source, target = parent.require_path(name), self._new_path(new_folder, new_name)
            with self._cache.writing():
                editor.rename(source, target, replace=replace)
            if inode:
                inode.attach(new_parent, new_name)
            self._inodes.invalidate_path(target)

    def _new_path(self, folder: int, name: bytes) -> str:
        self._cache.last_removal = None
        return self._cache.present_path(self._inodes[folder], name)

    @contextmanager
    def _keeping_bytes(self, inode: Inode | None) -> Iterator[None]:
        """Copy an open file into a draft before it loses its name. Drop the copy if the name stays after all."""
        copy = self._files.draft(inode) if inode and inode.handles and not (inode.entry.live or inode.draft) else None
        try:
            yield
        finally:
            if inode and copy and inode.draft is copy and inode.parent and not copy.edits:
                self._inodes.set_draft(inode, None)
