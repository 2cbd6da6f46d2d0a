"""The FUSE operations that write a file's bytes.

Bytes gather in a draft, which is stored at flush, so that `close` reports a refusal. A shell ignores what `close`
reports, so the first writes of a redirection are stored as they come.
"""

import errno
import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import trio
from pyfuse3 import EntryAttributes, FileHandleT, FileInfo, FileNameT, FlagT, FUSEError, InodeT, ModeT, RequestContext

from dhee.memory.core import Memory, files, places
from dhee.memory.core.places import stored_path
from dhee.memory.core.routes import DirEntry
from dhee.store.documents import SCRATCH, SIDE_FILE
from dhee.store.errors import DheeError
from dhee.vfs.editor import CONTROL, Control, Editor
from dhee.vfs.fuse.drafts import Draft, Handle, Writing
from dhee.vfs.fuse.nodes import Node
from dhee.vfs.fuse.reading import Reading, answers
from dhee.vfs.tree import Tree

T = TypeVar("T")

_WRITES_STORED_AT_ONCE = 32  # Each costs a commit, and a loop that echoes thousands of lines must not crawl.
_WRITABLE = os.O_WRONLY | os.O_RDWR
_BLOCK = 4096  # A write of whole blocks comes from a buffer, and more is to follow.


class FileWriting(Reading):
    def __init__(self, memory_for: Callable[[int | None], Memory], control: Control) -> None:
        super().__init__(memory_for)
        self._control = control
        self._changing = trio.Lock()  # SQLite has one writer anyway, and no path moves under a commit.
        self._removal: tuple[int, int | None, float] | None = None  # the last one's process, step and time

    def _editor(self, pid: int) -> Editor:
        return Editor(Tree(self._memory_for(pid)), self._control)

    async def _change(self, work: Callable[[], T]) -> T:
        try:
            return await trio.to_thread.run_sync(work)
        finally:
            self.follow_changes()

    async def _begin(self, path: str, flags: int, pid: int, *, private: bool = False, new: bool = False) -> Writing:
        def begin() -> Writing:
            editor = self._editor(pid)
            editor.memory.checkout  # noqa: B018  (found now: by the last flush the process may be gone)
            if new:
                with editor.attempt(path):
                    places.check_path(path)
                files.bring_back(editor.memory, stored_path(path))
            writing = Writing(editor, editor.prepare(path, private=private), append=bool(flags & os.O_APPEND))
            stored = editor.memory.documents.at(stored_path(path))
            if new or flags & os.O_TRUNC:
                writing.replaces, writing.before = True, stored and editor.memory.documents.read(stored)
            writing.may_be_empty = (
                not stored
                and writing.kind in (places.NOTE, places.TASK, SCRATCH, SIDE_FILE)
                and not editor.is_gated(path)
            )
            return writing

        self._removal = None
        return await self._change(begin)

    def _opened(self, node: Node, writing: Writing) -> FileInfo:
        # The kernel appends at the size that it last saw, so what it would cache of an append cannot be trusted.
        direct = writing.append or node.entry.live
        return FileInfo(self._keep(Handle(node, writing=writing)), direct_io=direct, keep_cache=False)

    def _stage(self, node: Node, draft: Draft) -> Draft:
        node.draft = draft
        self._nodes.invalidate(node)
        return draft

    async def _draft(self, node: Node) -> Draft:
        while node.draft is None:
            await self._current(node, opened=True)
            path, entry, stamp = node.path, node.entry, node.stamp
            data = await self._ask(lambda tree: tree.last_bytes(path, entry))  # noqa: B023
            if node.draft is None and node.stamp == stamp:
                self._stage(node, Draft(data, replaces=False))
        return node.draft

    # `grep -r` costs an open, a flush and a release for each file. So each of the three first takes a short way, on
    # which nothing can fail, for a stored file that is only being read.
    async def open(self, inode: InodeT, flags: FlagT, ctx: RequestContext) -> FileInfo:
        node = self._nodes.by_inode.get(inode)
        if node and node.paged and node.attributes is not None and not flags & _WRITABLE:
            return FileInfo(self._keep(Handle(node)))
        return await self._open(inode, flags, ctx)

    async def flush(self, fh: FileHandleT) -> None:
        handle = self._handles.get(fh)
        if handle is None or handle.writing or handle.bytes_read:
            await self.fsync(fh, False)

    async def release(self, fh: FileHandleT) -> None:
        handle = self._handles.get(fh)
        if handle is None or handle.writing or handle.node.draft:
            await self._release(fh)
        else:
            del self._handles[fh]
            handle.node.handles -= 1

    @answers
    async def _open(self, inode: InodeT, flags: FlagT, ctx: RequestContext) -> FileInfo:
        node = self._nodes.by_inode[inode]
        if not flags & _WRITABLE:
            return await self._open_to_read(node)
        await self._current(node)
        writing = await self._begin(self._path(node), flags, ctx.pid)
        if flags & os.O_TRUNC and writing.kind != CONTROL:
            if node.draft and node.draft.written:  # Its writers are still to be told that their bytes are stored.
                with suppress(DheeError):
                    await self._store_draft(node, writing.editor)
            earlier, draft = node.draft, self._stage(node, Draft(b"", replaces=True))
            draft.emptied_by = writing
            if earlier:
                draft.mode, draft.private = earlier.mode, earlier.private
        return self._opened(node, writing)

    @answers
    async def create(
        self, parent_inode: InodeT, name: FileNameT, mode: ModeT, flags: FlagT, ctx: RequestContext
    ) -> tuple[FileInfo, EntryAttributes]:
        parent = self._nodes.by_inode[parent_inode]
        await self._current(parent)
        path = self._path(parent, name)
        private = bool(flags & os.O_EXCL) and stat.S_IMODE(mode) == 0o600
        # Another door may have made the file since the kernel looked; the kernel then opens that one instead.
        if await self._ask(lambda tree: tree.stat(path)):
            self._nodes.invalidate(parent)
            raise FUSEError(errno.EEXIST if flags & os.O_EXCL else errno.ESTALE)
        writing = await self._begin(path, flags, ctx.pid, private=private, new=True)
        entry = DirEntry(os.fsdecode(name), stat.S_IFREG | stat.S_IMODE(mode), 0, time.time_ns())
        if ghost := parent.child(name):
            self._nodes.detach(ghost)
        node = self._nodes.adopt(parent, name, entry)
        draft = self._stage(node, Draft(b"", replaces=not writing.append or writing.before is not None))
        draft.mode, draft.private = entry.mode, private
        node.lookups += 1
        return self._opened(node, writing), node.learn(entry, current=False)

    @answers
    async def write(self, fh: FileHandleT, off: int, buf: bytes) -> int:
        handle = self._handles[fh]
        writing = handle.writing
        if writing is None:
            raise FUSEError(errno.EBADF)
        writing.writes += 1
        if writing.kind == CONTROL:
            lines, _, writing.line = (writing.line + buf).rpartition(b"\n")
            await self._run(writing, lines, overflow=len(writing.line) > places.LARGEST_FILE)
        elif writing.error:
            if writing.refused and len(writing.refused.data) < places.LARGEST_FILE:
                writing.refused.write(None, buf)
            raise FUSEError(writing.error)
        else:
            draft = await self._draft(handle.node)
            draft.writers.add(writing)
            await self._check_size(
                handle.node, writing.editor, (len(draft.data) if writing.append else off) + len(buf), buf
            )
            draft.write(None if writing.append else off, buf)
            if writing.redirected and writing.writes <= _WRITES_STORED_AT_ONCE and len(buf) % _BLOCK:
                await self._store_draft(handle.node, writing.editor, writing)
        return len(buf)

    async def _run(self, writing: Writing, lines: bytes, *, overflow: bool = False) -> None:
        if overflow:
            lines, writing.line = writing.line, b""
        if lines:
            await self._change(lambda: writing.editor.write(CONTROL, lines))

    async def _check_size(self, node: Node, editor: Editor, size: int, more: bytes = b"") -> None:
        if size <= places.LARGEST_FILE:
            return
        path, draft = self._path(node), node.draft
        text = (bytes(draft.data) if draft else b"") + more

        def refuse() -> None:
            with editor.attempt(path, text):
                places.check_size(path, size)

        try:
            await self._change(refuse)
        except DheeError as error:
            if draft:
                await self._discard(node, draft, error.errno)
            raise

    @answers
    async def fsync(self, fh: FileHandleT, datasync: bool) -> None:
        handle = self._handles[fh]
        if handle.writing:
            await self._flush(handle.node, handle.writing)
        elif handle.bytes_read > 0:
            await self._count_expansion(handle)

    async def _flush(self, node: Node, writing: Writing) -> None:
        writing.redirected = writing.redirected or not writing.writes
        if writing.kind == CONTROL:
            line, writing.line = writing.line, b""
            await self._run(writing, line)
        elif writing.refused and writing.refused.written:
            refused, writing.refused.written = writing.refused, False
            with suppress(DheeError):
                await self._change(lambda: refused.store(writing.editor, self._path(node), None)())
        elif node.draft and not writing.error and (node.draft.written or writing.may_be_empty):
            await self._store_draft(node, writing.editor, writing)
        if writing.error:
            raise FUSEError(writing.error)

    @answers
    async def _release(self, fh: FileHandleT) -> None:
        """The kernel does not wait for this, so only an emptied file is left to it."""
        handle = self._handles[fh]
        node, writing = handle.node, handle.writing
        try:
            is_due = node.draft and (node.draft.emptied_by is writing or not self._has_other_writer(handle))
            if writing and is_due and not writing.error:
                await self._store_draft(node, writing.editor, writing)
        finally:
            del self._handles[fh]
            node.handles -= 1
            if node.draft and not node.handles:
                node.draft = None
                self._nodes.invalidate(node)

    def _has_other_writer(self, handle: Handle) -> bool:
        return any(
            other.writing and other.node is handle.node and other is not handle for other in self._handles.values()
        )

    async def _store_draft(self, node: Node, editor: Editor, writing: Writing | None = None) -> None:
        async with self._changing:
            draft, path = node.draft, node.path
            if draft is None or path is None:  # Another handle stored it; or it is removed, and lives on unstored.
                return
            edits, length = draft.edits, len(draft.data)
            try:
                revision = await self._change(draft.store(editor, path, writing.revision if writing else None))
            except DheeError as error:
                if writing:
                    draft.writers.add(writing)
                    if error.errno == errno.EACCES:
                        writing.refused, draft.written = draft, False
                await self._discard(node, draft, error.errno)
                raise
            if writing:
                writing.revision, writing.may_be_empty = revision, False
            if draft.edits == edits and node.draft is draft:
                node.draft = None
            elif draft.kept is not None:
                draft.kept = length
            draft.base = None
            self._nodes.invalidate(node)

    async def _discard(self, node: Node, draft: Draft, code: int) -> None:
        """Fail the draft's writers, and put back what a writer that stored its first lines had replaced."""
        if node.draft is draft:
            node.draft = None
        self._nodes.invalidate(node)
        for writing in draft.writers:
            writing.error = code
            if writing.revision and writing.replaces and (path := node.path):
                with suppress(DheeError):
                    await self._change(lambda: writing.put_back(path))  # noqa: B023
