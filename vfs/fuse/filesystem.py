"""The FUSE operations that change names and metadata. With those it inherits, this is the whole filesystem."""

import errno
import stat
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import pyfuse3
from pyfuse3 import (
    EntryAttributes,
    FileHandleT,
    FileNameT,
    FlagT,
    FUSEError,
    InodeT,
    ModeT,
    RequestContext,
    SetattrFields,
)

from dhee.store.errors import NotFound
from dhee.vfs.editor import CONTROL
from dhee.vfs.fuse.nodes import Node
from dhee.vfs.fuse.reading import answers
from dhee.vfs.fuse.writing import FileWriting

_ONE_REMOVAL = 2.0  # seconds; removals by one process, this close together, are one `rm -r` and one step to undo


class Filesystem(FileWriting):
    def open_for_writing(self) -> list[str]:
        return sorted({path for handle in self._handles.values() if handle.writing and (path := handle.node.path)})

    @answers
    async def setattr(
        self, inode: InodeT, attr: EntryAttributes, fields: SetattrFields, fh: FileHandleT | None, ctx: RequestContext
    ) -> EntryAttributes:
        node = self._nodes.by_inode[inode]
        await self._current(node, opened=node.handles > 0)
        if fields.update_size and node.path != CONTROL:
            await self._resize(node, attr.st_size, fh, ctx.pid)
        permissions = stat.S_IMODE(attr.st_mode) if fields.update_mode else None
        mtime = (
            max(-(2**63), min(attr.st_mtime_ns, 2**63 - 1)) if fields.update_mtime and not fields.update_size else None
        )
        if node.draft:
            node.draft.set_metadata(permissions, mtime)
        elif (permissions is not None or mtime is not None) and node.path:
            editor = self._editor(ctx.pid)
            async with self._changing:
                path = self._path(node)
                await self._change(lambda: editor.set_metadata(path, permissions=permissions, mtime=mtime))
        return await self._current(node, opened=True)

    async def _resize(self, node: Node, size: int, fh: FileHandleT | None, pid: int) -> None:
        writing = self._handles[fh].writing if fh is not None else None
        alone = writing is None
        writing = writing or await self._begin(self._path(node), 0, pid)
        await self._check_size(node, writing.editor, size)
        draft = await self._draft(node)
        draft.writers.add(writing)
        draft.resize(size)
        if alone:
            await self._store_draft(node, writing.editor)

    @answers
    async def mkdir(self, parent_inode: InodeT, name: FileNameT, mode: ModeT, ctx: RequestContext) -> EntryAttributes:
        editor = self._editor(ctx.pid)
        async with self._changing:
            path = await self._new_path(parent_inode, name)
            await self._change(lambda: editor.mkdir(path, stat.S_IFDIR | stat.S_IMODE(mode)))
        return await self.lookup(parent_inode, name, ctx)

    @answers
    async def symlink(
        self, parent_inode: InodeT, name: FileNameT, target: FileNameT, ctx: RequestContext
    ) -> EntryAttributes:
        editor = self._editor(ctx.pid)
        async with self._changing:
            path = await self._new_path(parent_inode, name)
            await self._change(lambda: editor.symlink(path, target))
        return await self.lookup(parent_inode, name, ctx)

    async def _new_path(self, parent_inode: InodeT, name: bytes) -> str:
        parent = self._nodes.by_inode[parent_inode]
        await self._current(parent)
        self._removal = None
        return self._path(parent, name)

    async def link(
        self, inode: InodeT, new_parent_inode: InodeT, new_name: FileNameT, ctx: RequestContext
    ) -> EntryAttributes:
        raise FUSEError(errno.EPERM)  # As on any disk without hard links; git and others then rename instead.

    async def mknod(
        self, parent_inode: InodeT, name: FileNameT, mode: ModeT, rdev: int, ctx: RequestContext
    ) -> EntryAttributes:
        raise FUSEError(errno.EPERM)

    @answers
    async def unlink(self, parent_inode: InodeT, name: FileNameT, ctx: RequestContext) -> None:
        parent, editor = self._nodes.by_inode[parent_inode], self._editor(ctx.pid)
        node = parent.child(name)
        async with self._outliving_name(node), self._changing:
            path = self._path(parent, name)
            pid, step, at = self._removal or (0, None, 0.0)
            joined = step if pid == ctx.pid and time.monotonic() - at < _ONE_REMOVAL else None
            if node and any(inner.draft for inner in node.walk() if inner is not node):
                raise FUSEError(errno.ENOTEMPTY)
            try:
                step = await self._change(lambda: editor.remove(path, step=joined))
                self._removal = ctx.pid, step, time.monotonic()
            except NotFound:
                if node is None or node.draft is None:
                    raise
            if node:
                self._nodes.detach(node)

    async def rmdir(self, parent_inode: InodeT, name: FileNameT, ctx: RequestContext) -> None:
        await self.unlink(parent_inode, name, ctx)

    @asynccontextmanager
    async def _outliving_name(self, node: Node | None) -> AsyncIterator[None]:
        """Keep the bytes of a file that is open while its name goes; but not if the name stays after all."""
        held = await self._draft(node) if node and node.handles and not node.entry.live and not node.draft else None
        try:
            yield
        finally:
            if node and held and node.draft is held and node.parent and not held.edits:
                node.draft = None
                self._nodes.invalidate(node)

    @answers
    async def rename(
        self,
        parent_inode_old: InodeT,
        name_old: FileNameT,
        parent_inode_new: InodeT,
        name_new: FileNameT,
        flags: FlagT,
        ctx: RequestContext,
    ) -> None:
        if flags & ~pyfuse3.RENAME_NOREPLACE:
            raise FUSEError(errno.EINVAL)
        editor = self._editor(ctx.pid)
        node = self._nodes.by_inode[parent_inode_old].child(name_old)
        new_parent = self._nodes.by_inode[parent_inode_new]
        if node and node.draft:
            await self._store_draft(node, editor)
        async with self._outliving_name(new_parent.child(name_new)), self._changing:
            source = self._path(self._nodes.by_inode[parent_inode_old], name_old)
            target = await self._new_path(parent_inode_new, name_new)
            await self._change(lambda: editor.rename(source, target, replace=not flags))
            if node:
                self._nodes.place(node, new_parent, name_new)
            self._nodes.invalidate_path(target)
