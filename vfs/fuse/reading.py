"""The FUSE operations that only look."""

import errno
import functools
import itertools
import logging
import os
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar

import pyfuse3
import trio
from pyfuse3 import (
    EntryAttributes,
    FileHandleT,
    FileInfo,
    FileNameT,
    FUSEError,
    InodeT,
    ModeT,
    ReaddirToken,
    RequestContext,
    StatvfsData,
)

from dhee.memory.core import Memory, places
from dhee.memory.core.places import SNAPSHOTS
from dhee.memory.core.routes import DIRECTORY, Content, DirEntry
from dhee.router import expansion
from dhee.store import paths
from dhee.store.documents import changes
from dhee.store.documents.reader import read_blob
from dhee.store.errors import DheeError
from dhee.vfs.fuse.drafts import Handle
from dhee.vfs.fuse.nodes import Node, Nodes
from dhee.vfs.tree import Tree

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)

_SMALL = 256 * 1024  # A stored file up to this size is read faster than a thread is woken.
_BACKSTOP = 0.2  # seconds; for writers that cannot reach the daemon's socket


def answers(handler: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Turn every error into an errno. Any other exception would end the mount."""

    @functools.wraps(handler)
    async def answer(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await handler(*args, **kwargs)
        except FUSEError:
            raise
        except DheeError as error:
            if error.errno == errno.EIO:
                log.error("%s: %s", handler.__name__, error)
            raise FUSEError(error.errno) from None
        except Exception:
            log.exception("unexpected error in %s", handler.__name__)
            raise FUSEError(errno.EIO) from None

    return answer


class Reading(pyfuse3.Operations):
    """Handlers run on the trio loop, and hand whatever may be slow to a thread."""

    supports_dot_lookup = False

    def __init__(self, memory_for: Callable[[int | None], Memory]) -> None:
        """`memory_for` gives the memory as the process with that id sees it, or as no caller in particular."""
        super().__init__()
        self._memory_for = memory_for
        self._memory = memory_for(None)
        self._position = changes.position(self._memory.db)
        self._nodes = Nodes(DirEntry("", DIRECTORY, 0, 0))
        self._numbers = itertools.count(1)
        self._handles: dict[int, Handle] = {}
        self._listings: dict[int, tuple[Node, list[tuple[bytes, Node]]]] = {}
        self._suspects: set[Node] = set()  # their names may be gone, or be of another type now

    def follow_changes(self) -> None:
        """Drop what the change log says is out of date. Never blocks."""
        self._position, changed = changes.since(self._memory.db, self._position)
        for path in changed:
            if top := self._nodes.invalidate_path(path):
                self._suspects.update(node for node in top.walk() if node is top or node.entry.is_dir or node.handles)

    async def catch_up(self) -> None:
        """Once this returns, the mount shows every commit so far. A handler must not wait for it."""
        self.follow_changes()
        while self._suspects:
            node = self._suspects.pop()
            path = node.path
            if path is None or node.parent is None or not node.lookups or node.draft or node.entry.live:
                continue
            now = Tree(self._memory).stat(path)
            if now is None or not node.is_a(now.mode):
                # The kernel would go on answering for the name by itself: EISDIR for a folder that is gone.
                with suppress(OSError):
                    await trio.to_thread.run_sync(pyfuse3.invalidate_entry, node.parent.inode, FileNameT(node.name))

    async def keep_up(self) -> None:
        while True:
            await trio.sleep(_BACKSTOP)
            self._nodes.repeat_invalidations()
            with suppress(FUSEError):
                await answers(self.catch_up)()

    async def _ask(self, question: Callable[[Tree], T], pid: int | None = None) -> T:
        def ask() -> tuple[T, bool]:
            memory = self._memory_for(pid)
            return question(Tree(memory)), memory.has_written

        answer, has_written = await trio.to_thread.run_sync(ask)
        if has_written:  # It found that a team's log had changed.
            self.follow_changes()
        return answer

    def _path(self, node: Node, name: bytes | None = None) -> str:
        path = node.path
        if path is None:
            raise FUSEError(errno.ESTALE if name is None else errno.ENOENT)
        return path if name is None else paths.join(path, os.fsdecode(name))

    async def _current(self, node: Node, *, opened: bool = False) -> EntryAttributes:
        """The node's attributes. A file that is `opened` outlives its name."""
        if node.draft or node.attributes:
            return node.learn(node.entry, current=True)
        path, stamp = node.path, node.stamp
        entry = await self._ask(lambda tree: tree.stat(path)) if path else None
        if node.path != path:
            return await self._current(node, opened=opened)
        if node.draft or (entry and node.is_a(entry.mode)):
            return node.learn(entry or node.entry, current=node.stamp == stamp)
        if opened:
            return node.describe(node.entry, cached=False, links=0)
        raise FUSEError(errno.ESTALE)

    @answers
    async def lookup(self, parent_inode: InodeT, name: FileNameT, ctx: RequestContext) -> EntryAttributes:
        parent = self._nodes.by_inode[parent_inode]
        node = parent.child(name)
        if node and (node.draft or node.attributes):
            attributes = node.learn(node.entry, current=True)
        elif node is None and parent.listing is not None and self._lists_all(parent):
            raise FUSEError(errno.ENOENT)
        else:
            path, stamp = self._path(parent, name), parent.stamp
            entry = await self._ask(lambda tree: tree.stat(path))
            if entry is None:
                raise FUSEError(errno.ENOENT)
            node = self._nodes.adopt(parent, name, entry)
            attributes = node.learn(entry, current=parent.stamp == stamp)
        node.lookups += 1
        return attributes

    @staticmethod
    def _lists_all(folder: Node) -> bool:
        """Whether a name that is not listed is not there. A route may answer for names that it does not list."""
        path = folder.path or ""
        return places.is_note(path) or places.area_of(path) in (places.EPISODES, "/artifacts")

    async def forget(self, inode_list: Sequence[tuple[InodeT, int]]) -> None:
        for inode, count in inode_list:
            self._nodes.forget(inode, count)

    @answers
    async def getattr(self, inode: InodeT, ctx: RequestContext) -> EntryAttributes:
        node = self._nodes.by_inode[inode]
        return await self._current(node, opened=node.handles > 0)

    @answers
    async def access(self, inode: InodeT, mode: ModeT, ctx: RequestContext) -> bool:
        node = self._nodes.by_inode[inode]
        permitted = (await self._current(node)).st_mode >> 6 & 0o7
        if paths.within(self._path(node), SNAPSHOTS):
            permitted &= ~os.W_OK
        return not mode & ~permitted

    @answers
    async def readlink(self, inode: InodeT, ctx: RequestContext) -> FileNameT:
        node = self._nodes.by_inode[inode]
        await self._current(node)
        path = self._path(node)
        return FileNameT(os.fsencode(await self._ask(lambda tree: tree.readlink(path), ctx.pid)))

    @answers
    async def opendir(self, inode: InodeT, ctx: RequestContext) -> FileHandleT:
        folder = self._nodes.by_inode[inode]
        listing = folder.listing
        if listing is None:
            listing = await self._list(folder)
        unsaved = {
            (node.name, node)
            for handle in self._handles.values()
            if (node := handle.node).draft and node.parent is folder
        }
        if unsaved:
            listing = sorted(dict([*listing, *unsaved]).items())
        number = FileHandleT(next(self._numbers))
        self._listings[number] = folder, listing
        return number

    async def _list(self, folder: Node) -> list[tuple[bytes, Node]]:
        await self._current(folder)
        path, stamp = self._path(folder), folder.stamp
        entries, live = await self._ask(lambda tree: (tree.entries(path), tree.is_live_folder(path)))
        listing = []
        for number, entry in enumerate(entries):
            name = entry.name.encode()
            node = self._nodes.adopt(folder, name, entry)
            node.learn(entry, current=folder.stamp == stamp)
            listing.append((name, node))
            live = live or entry.live
            if number % 2000 == 1999:
                await trio.lowlevel.checkpoint()
        if folder.stamp == stamp and not live:
            folder.listing = listing
        return listing

    @answers
    async def readdir(self, fh: FileHandleT, start_id: int, token: ReaddirToken) -> None:
        folder, listing = self._listings[fh]
        reply = pyfuse3.readdir_reply
        for position, (name, node) in enumerate(((b".", folder), (b"..", folder.parent or folder))):
            if start_id <= position:
                reply(token, FileNameT(name), node.describe(node.entry, cached=False), position + 1)
        for position in range(max(start_id - 2, 0), len(listing)):
            name, node = listing[position]
            attributes = node.attributes
            if attributes is None or node.parent is not folder or node.name != name:
                # It has changed since the folder was opened: show it as it was, and let nothing be cached.
                node = folder.child(name) or self._nodes.adopt(folder, name, node.entry)
                attributes = node.learn(node.entry, current=False)
            if not reply(token, name, attributes, position + 3):
                break
            node.lookups += 1

    async def releasedir(self, fh: FileHandleT) -> None:
        self._listings.pop(fh, None)

    async def fsyncdir(self, fh: FileHandleT, datasync: bool) -> None:
        """A change of names is on disk before it is answered."""

    async def _open_to_read(self, node: Node) -> FileInfo:
        if node.attributes is None:
            await self._current(node)
            if node.entry.live and not node.draft:
                path = self._path(node)
                content = await self._ask(lambda tree: tree.open(path))
                return FileInfo(self._keep(Handle(node, content)), direct_io=True)
        paged, node.paged = node.paged, node.attributes is not None
        return FileInfo(self._keep(Handle(node)), keep_cache=paged)

    def _keep(self, handle: Handle) -> FileHandleT:
        number = FileHandleT(next(self._numbers))
        self._handles[number] = handle
        return number

    @answers
    async def read(self, fh: FileHandleT, off: int, size: int) -> bytes:
        handle = self._handles[fh]
        node = handle.node
        if node.entry.live and handle.content:
            data = await trio.to_thread.run_sync(handle.content.read, off, size)
            handle.bytes_read += len(data)
            return data
        if node.attributes is None:
            await self._current(node, opened=True)
        if node.draft:
            return bytes(node.draft.data[off : off + size])
        entry = node.entry
        if handle.content is None or handle.version != entry:
            load = functools.partial(read_blob, self._memory.db, entry.blob, entry.size)
            data = load() if entry.size <= _SMALL else await trio.to_thread.run_sync(load)
            handle.content, handle.version = Content.of(data), entry
        return handle.content.read(off, size)

    async def _count_expansion(self, handle: Handle) -> None:
        """Once for each opening. What a program such as grep passes on is not known, so all that it read counts."""
        if handle.content and (pointer := handle.content.pointer) and handle.bytes_read > 0:
            tokens, handle.bytes_read = -(-handle.bytes_read // 4), -(1 << 62)
            await self._ask(lambda tree: expansion.log(tree.memory, [pointer], tokens))

    @answers
    async def statfs(self, ctx: RequestContext) -> StatvfsData:
        disk, answer = os.statvfs(self._memory.home.data), StatvfsData()
        for field in ("f_bsize", "f_frsize", "f_blocks", "f_bfree", "f_bavail", "f_files", "f_ffree", "f_favail"):
            setattr(answer, field, getattr(disk, field))
        answer.f_namemax = 255
        return answer
