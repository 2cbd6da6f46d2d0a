"""The pyfuse3 adapter. It translates requests, replies and errors, and moves whatever has to wait to a thread."""

import errno
import logging
import os
from collections.abc import Callable, Sequence
from contextlib import suppress

import pyfuse3
import trio
from pyfuse3 import EntryAttributes, FileHandleT, FileInfo, FileNameT, FUSEError, InodeT, RequestContext

from dhee.store.errors import DheeError
from dhee.vfs.editor import Control
from dhee.vfs.fuse.cached_tree import CachedTree, MemoryFor
from dhee.vfs.fuse.folders import Folders
from dhee.vfs.fuse.inodes import Attributes, Errno
from dhee.vfs.fuse.open_files import Opened, OpenFiles
from dhee.vfs.fuse.state_lock import Arguments, T, WouldWait

log = logging.getLogger(__name__)

_CACHE_SECONDS = 60  # The change log, and not this, keeps the kernel current.
_POLL_SECONDS = 0.2  # for writers that cannot reach the daemon's socket
_UID, _GID = os.getuid(), os.getgid()


class Filesystem(pyfuse3.Operations):
    supports_dot_lookup = False

    def __init__(self, memory_for: MemoryFor, control: Control) -> None:
        super().__init__()
        self._cache = CachedTree(memory_for, control, _invalidate_attributes)
        self._files = OpenFiles(self._cache)
        self._folders = Folders(self._cache, self._files)
        # More than the 99 requests that pyfuse3 serves at once, so that waiting writers leave threads for readers.
        self._threads = trio.CapacityLimiter(100)

    async def _call(self, operation: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Run an operation, and turn every error into an errno. Any other exception would end the mount."""
        lock = self._cache.lock
        try:
            try:
                return lock.attempt(operation, *arguments)
            except WouldWait:
                pass
            return await trio.to_thread.run_sync(lambda: lock.run(operation, *arguments), limiter=self._threads)
        except (Errno, DheeError) as error:
            if isinstance(error, DheeError) and error.errno == errno.EIO:
                log.error("%s: %s", operation.__name__, error)
            raise FUSEError(error.errno) from None
        except Exception:
            log.exception("unexpected error in %s", operation.__name__)
            raise FUSEError(errno.EIO) from None

    async def catch_up(self) -> None:
        """Make the mount show every commit so far. This waits on kernel locks, so a handler must not call it."""
        with suppress(FUSEError):
            while lost := await self._call(self._cache.next_lost_name):
                with suppress(OSError):
                    await trio.to_thread.run_sync(pyfuse3.invalidate_entry, InodeT(lost[0]), FileNameT(lost[1]))

    async def keep_up(self) -> None:
        while True:
            await trio.sleep(_POLL_SECONDS)
            await self._call(self._cache.inodes.repeat_invalidations)
            await self.catch_up()

    def open_for_writing(self) -> list[str]:
        return self._cache.lock.attempt(self._files.being_written)

    async def lookup(self, parent_inode: int, name: bytes, ctx: RequestContext) -> EntryAttributes:
        return _entry(await self._call(self._cache.lookup, parent_inode, name))

    async def forget(self, inode_list: Sequence[tuple[int, int]]) -> None:
        for inode, lookups in inode_list:
            self._cache.lock.attempt(self._cache.inodes.forget, inode, lookups)

    async def getattr(self, inode: int, ctx: RequestContext) -> EntryAttributes:
        return _entry(await self._call(self._cache.stat, inode))

    async def setattr(
        self, inode: int, attr: EntryAttributes, fields: pyfuse3.SetattrFields, fh: int | None, ctx: RequestContext
    ) -> EntryAttributes:
        size = attr.st_size if fields.update_size else None
        mode = attr.st_mode if fields.update_mode else None
        mtime = max(-(2**63), min(attr.st_mtime_ns, 2**63 - 1)) if fields.update_mtime and size is None else None
        return _entry(await self._call(self._files.set_attributes, inode, fh, size, mode, mtime, ctx.pid))

    async def access(self, inode: int, mode: int, ctx: RequestContext) -> bool:
        return await self._call(self._cache.permits, inode, mode)

    async def readlink(self, inode: int, ctx: RequestContext) -> FileNameT:
        return FileNameT(await self._call(self._cache.readlink, inode, ctx.pid))

    async def statfs(self, ctx: RequestContext) -> pyfuse3.StatvfsData:
        disk, answer = await self._call(os.statvfs, self._cache.memory.home.data), pyfuse3.StatvfsData()
        for field in ("f_bsize", "f_frsize", "f_blocks", "f_bfree", "f_bavail", "f_files", "f_ffree", "f_favail"):
            setattr(answer, field, getattr(disk, field))
        answer.f_namemax = 255
        return answer

    async def opendir(self, inode: int, ctx: RequestContext) -> FileHandleT:
        return FileHandleT(await self._call(self._folders.open, inode))

    async def readdir(self, fh: int, start_id: int, token: pyfuse3.ReaddirToken) -> None:
        def emit(name: bytes, attributes: Attributes, position: int) -> bool:
            return pyfuse3.readdir_reply(token, FileNameT(name), _entry(attributes), position)

        await self._call(self._folders.read, fh, start_id, emit)

    async def releasedir(self, fh: int) -> None:
        await self._call(self._folders.release, fh)

    async def fsyncdir(self, fh: int, datasync: bool) -> None:
        """Nothing is left to do: a change of names is on disk before it is answered."""

    async def mkdir(self, parent_inode: int, name: bytes, mode: int, ctx: RequestContext) -> EntryAttributes:
        return _entry(await self._call(self._folders.mkdir, parent_inode, name, mode, ctx.pid))

    async def symlink(self, parent_inode: int, name: bytes, target: bytes, ctx: RequestContext) -> EntryAttributes:
        return _entry(await self._call(self._folders.symlink, parent_inode, name, target, ctx.pid))

    async def link(self, *_: object, **__: object) -> EntryAttributes:
        raise FUSEError(errno.EPERM)  # As on any disk without hard links; git and others then rename instead.

    mknod = link

    async def unlink(self, parent_inode: int, name: bytes, ctx: RequestContext) -> None:
        await self._call(self._folders.remove, parent_inode, name, ctx.pid)

    rmdir = unlink

    async def rename(
        self, parent_old: int, name_old: bytes, parent_new: int, name_new: bytes, flags: int, ctx: RequestContext
    ) -> None:
        if flags & ~pyfuse3.RENAME_NOREPLACE:
            raise FUSEError(errno.EINVAL)
        await self._call(self._folders.rename, parent_old, name_old, parent_new, name_new, not flags, ctx.pid)

    async def open(self, inode: int, flags: int, ctx: RequestContext) -> FileInfo:
        return _file(await self._call(self._files.open, inode, flags, ctx.pid))

    async def create(
        self, parent_inode: int, name: bytes, mode: int, flags: int, ctx: RequestContext
    ) -> tuple[FileInfo, EntryAttributes]:
        opened, attributes = await self._call(self._files.create, parent_inode, name, mode, flags, ctx.pid)
        return _file(opened), _entry(attributes)

    async def read(self, fh: int, off: int, size: int) -> bytes:
        return await self._call(self._files.read, fh, off, size)

    async def write(self, fh: int, off: int, buf: bytes) -> int:
        await self._call(self._files.write, fh, off, buf)
        return len(buf)

    async def flush(self, fh: int) -> None:
        await self._call(self._files.flush, fh)

    async def fsync(self, fh: int, datasync: bool) -> None:
        await self.flush(fh)

    async def release(self, fh: int) -> None:
        await self._call(self._files.release, fh)


def _entry(attributes: Attributes) -> EntryAttributes:
    reply: EntryAttributes | None = attributes.translated
    if reply is None or not attributes.is_current:
        entry = attributes.entry
        reply = attributes.translated = EntryAttributes()
        reply.st_ino = InodeT(attributes.number)
        reply.st_mode = pyfuse3.ModeT(entry.mode)
        reply.st_nlink = attributes.links
        reply.st_uid, reply.st_gid = _UID, _GID
        reply.st_size = entry.size
        reply.st_blksize, reply.st_blocks = 4096, entry.blocks
        reply.st_atime_ns = reply.st_ctime_ns = reply.st_mtime_ns = entry.mtime
        reply.entry_timeout = reply.attr_timeout = _CACHE_SECONDS if attributes.is_current else 0
    return reply


def _file(opened: Opened) -> FileInfo:
    return FileInfo(FileHandleT(opened.handle), direct_io=opened.bypass_pages, keep_cache=opened.keep_pages)


def _invalidate_attributes(inode: int) -> None:
    try:  # noqa: SIM105  (`suppress` doubles the time of invalidating a whole tree)
        pyfuse3.invalidate_inode(InodeT(inode), attr_only=True)
    except OSError:
        pass  # The kernel has dropped the inode already, or the mount is going away.
