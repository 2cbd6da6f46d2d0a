"""The tree as the kernel sees it: inodes that are filled from the store, and kept current by its change log."""

import errno
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dhee.memory.core import Memory
from dhee.memory.core.places import SNAPSHOTS
from dhee.store import paths
from dhee.store.documents import changes
from dhee.vfs.editor import Control, Editor
from dhee.vfs.fuse.inodes import Attributes, Errno, Inode, Inodes
from dhee.vfs.fuse.state_lock import StateLock
from dhee.vfs.tree import Tree

# Gives the memory as the process with this id sees it; for None, as no caller in particular does.
MemoryFor = Callable[[int | None], Memory]


class CachedTree:
    """Call every method, here and in `Folders` and `OpenFiles`, through `lock`."""

    def __init__(self, memory_for: MemoryFor, control: Control, tell_kernel: Callable[[int], None]) -> None:
        self.lock = StateLock()
        self.inodes = Inodes(tell_kernel)
        self.memory = memory_for(None)
        self.last_removal: tuple[int, int | None, float] | None = None  # process, step and time; a write clears it
        self._memory_for = memory_for
        self._control = control
        self._turn = threading.Lock()
        self._position = changes.position(self.memory.db)
        self._suspects: set[Inode] = set()  # their names may be gone, or be of another type now

    def editor(self, pid: int) -> Editor:
        return Editor(Tree(self._memory_for(pid)), self._control)

    @contextmanager
    def reading(self, pid: int | None = None) -> Iterator[Tree]:
        """Read the store with the lock released."""
        with self.lock.released():
            tree = Tree(self._memory_for(pid))
            yield tree
        if tree.memory.has_written:  # The read found that a team's log had changed, and mirrored it.
            self._follow_changes()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Write to the store with the lock released, and then invalidate whatever changed."""
        self.lock.expect_wait()
        try:
            with self.lock.released():
                yield
        finally:
            self._follow_changes()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Make one change at a time, so that no path moves during a commit. SQLite has one writer anyway."""
        with self.lock.released():
            self._turn.acquire()
        try:
            yield
        finally:
            self._turn.release()

    def _follow_changes(self) -> None:
        self._position, changed = changes.since(self.memory.db, self._position)
        for path in changed:
            if top := self.inodes.invalidate_path(path):
                self._suspects.update(
                    inode for inode in top.walk() if inode is top or inode.entry.is_dir or inode.handles
                )

    def next_lost_name(self) -> tuple[int, bytes] | None:
        """Follow the change log, and return the folder and name of something that the kernel knows but is gone.

        The kernel must be told of each, or it goes on answering by itself: with EISDIR, for a folder that is gone.
        """
        self._follow_changes()
        while self._suspects:
            inode = self._suspects.pop()
            if inode.parent and inode.lookups and not inode.draft and not inode.entry.live and (path := inode.path):
                entry = Tree(self.memory).stat(path)
                if entry is None or not inode.has_type_of(entry):
                    return inode.parent.number, inode.name
        return None

    def refresh(self, inode: Inode, *, is_open: bool = False) -> Attributes:
        """Return the inode's present attributes. A file that is open still has some after its name is gone."""
        if known := inode.known_attributes():
            return known
        path, stamp = inode.path, inode.stamp
        with self.reading() as tree:
            entry = tree.stat(path) if path else None
        if inode.path != path:
            return self.refresh(inode, is_open=is_open)
        if inode.draft or (entry and inode.has_type_of(entry)):
            return inode.update(entry or inode.entry, is_current=inode.stamp == stamp)
        if is_open:
            return Attributes(inode.number, inode.entry, links=0)
        raise Errno(errno.ESTALE)

    def present_path(self, inode: Inode, name: bytes | None = None) -> str:
        """The path of the inode, or of `name` in it. Fails if the inode is no longer in the tree."""
        self.refresh(inode)
        return inode.require_path(name)

    def lookup(self, folder: int, name: bytes) -> Attributes:
        parent = self.inodes[folder]
        inode = parent.child(name)
        if inode is None and parent.listing is not None and parent.lists_all:
            raise Errno(errno.ENOENT)
        if inode is None or not (attributes := inode.known_attributes()):
            path, stamp = parent.require_path(name), parent.stamp
            with self.reading() as tree:
                entry = tree.stat(path)
            if entry is None:
                raise Errno(errno.ENOENT)
            inode = self.inodes.adopt(parent, name, entry)
            attributes = inode.update(entry, is_current=parent.stamp == stamp)
        inode.lookups += 1
        return attributes

    def stat(self, number: int) -> Attributes:
        inode = self.inodes[number]
        return self.refresh(inode, is_open=inode.handles > 0)

    def permits(self, number: int, mode: int) -> bool:
        inode = self.inodes[number]
        permitted = self.refresh(inode).entry.mode >> 6 & 0o7
        if paths.within(inode.require_path(), SNAPSHOTS):
            permitted &= ~os.W_OK
        return not mode & ~permitted

    def readlink(self, number: int, pid: int) -> bytes:
        path = self.present_path(self.inodes[number])
        with self.reading(pid) as tree:
            return os.fsencode(tree.readlink(path))
