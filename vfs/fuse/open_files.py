"""Opening, reading, writing and closing files.

Written bytes gather in a draft, which is stored at flush, so that `close` reports a refusal. A shell ignores what
`close` reports, so the first writes of a redirection are stored as they come.
"""

import errno
import itertools
import os
import stat
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import NamedTuple

from dhee.memory.core import files, places, registry
from dhee.memory.core.places import stored_path
from dhee.memory.core.routes import Content, DirEntry
from dhee.router import expansion
from dhee.store.documents.reader import read_blob
from dhee.store.errors import DheeError
from dhee.vfs.editor import CONTROL, Editor
from dhee.vfs.fuse.cached_tree import CachedTree
from dhee.vfs.fuse.drafts import Draft, Writer
from dhee.vfs.fuse.inodes import Attributes, Errno, Inode

_SMALL = 256 * 1024  # A stored file up to this size is read faster than a thread is woken.
_WRITES_STORED_AT_ONCE = 32  # Each costs a commit, and a loop that echoes thousands of lines must not crawl.
_BLOCK = 4096  # A write of whole blocks comes from a buffer, and more is to follow.


@dataclass(slots=True)
class Handle:
    inode: Inode
    content: Content | None = None  # of a computed file, as it was when opened; of a stored one, as last read
    writer: Writer | None = None
    version: DirEntry | None = None  # the entry that a stored file's `content` was read for
    bytes_read: int = 0  # of a computed file
    is_counted: bool = False  # as an expansion of a pointer


class Opened(NamedTuple):
    handle: int
    bypass_pages: bool  # the kernel must pass on every read and write
    keep_pages: bool  # the pages that the kernel has cached are still right


class OpenFiles:
    def __init__(self, cache: CachedTree) -> None:
        self._cache, self._inodes = cache, cache.inodes
        self._numbers = itertools.count(1)
        self._handles: dict[int, Handle] = {}

    def being_written(self) -> list[str]:
        return sorted({path for handle in self._handles.values() if handle.writer and (path := handle.inode.path)})

    def unsaved_in(self, folder: Inode) -> dict[bytes, Inode]:
        inodes = (handle.inode for handle in self._handles.values())
        return {inode.name: inode for inode in inodes if inode.draft and inode.parent is folder}

    def open(self, number: int, flags: int, pid: int) -> Opened:
        inode = self._inodes[number]
        if flags & (os.O_WRONLY | os.O_RDWR):
            return self._open_to_write(inode, flags, pid)
        if inode.attributes is None:
            self._cache.refresh(inode)
            if inode.entry.live and not inode.draft:
                path = inode.require_path()
                with self._cache.reading() as tree:
                    content = tree.open(path)
                return Opened(self._add(Handle(inode, content)), bypass_pages=True, keep_pages=False)
        was_paged, inode.paged = inode.paged, inode.attributes is not None
        return Opened(self._add(Handle(inode)), False, was_paged)

    def _open_to_write(self, inode: Inode, flags: int, pid: int) -> Opened:
        writer = self._new_writer(self._cache.present_path(inode), flags, pid)
        if flags & os.O_TRUNC and writer.kind != CONTROL:
            if inode.draft and inode.draft.written:  # Its writers will be told at close that their bytes are stored.
                with suppress(DheeError):
                    self.store(inode, writer.editor)
            draft = Draft(b"", replaces=True)
            draft.emptied_by = writer
            if inode.draft:
                draft.mode, draft.private = inode.draft.mode, inode.draft.private
            self._inodes.set_draft(inode, draft)
        return self._add_writer(inode, writer)

    def create(self, folder: int, name: bytes, mode: int, flags: int, pid: int) -> tuple[Opened, Attributes]:
        parent = self._inodes[folder]
        path = self._cache.present_path(parent, name)
        with self._cache.reading() as tree:
            exists = tree.stat(path)
        if exists:  # Another door has made the file since the kernel looked. On ESTALE the kernel opens that one.
            self._inodes.invalidate(parent)
            raise Errno(errno.EEXIST if flags & os.O_EXCL else errno.ESTALE)
        private = bool(flags & os.O_EXCL) and stat.S_IMODE(mode) == 0o600
        writer = self._new_writer(path, flags, pid, private=private, is_new=True)
        if outdated := parent.child(name):
            outdated.detach()
        entry = DirEntry(os.fsdecode(name), stat.S_IFREG | stat.S_IMODE(mode), 0, time.time_ns())
        draft = Draft(b"", replaces=not writer.append or writer.before is not None)
        draft.mode, draft.private = entry.mode, private
        inode = self._inodes.adopt(parent, name, entry)
        self._inodes.set_draft(inode, draft)
        return self._add_writer(inode, writer), self._cache.lookup(folder, name)

    def _new_writer(self, path: str, flags: int, pid: int, *, private: bool = False, is_new: bool = False) -> Writer:
        self._cache.last_removal = None
        with self._cache.writing():
            editor = self._cache.editor(pid)
            editor.memory.checkout  # noqa: B018  (found now, since the process may be gone by the last flush)
            if is_new:
                with editor.attempt(path):
                    places.check_path(path)
                files.bring_back(editor.memory, stored_path(path))
            writer = Writer(editor, editor.prepare(path, private=private), append=bool(flags & os.O_APPEND))
            stored = editor.memory.documents.at(stored_path(path))
            if is_new or flags & os.O_TRUNC:
                writer.replaces, writer.before = True, stored and editor.memory.documents.read(stored)
            if not stored and (kind := registry.kinds().get(writer.kind)) and kind.may_be_empty:
                writer.may_be_empty = not editor.is_gated(path)
            return writer

    def _add_writer(self, inode: Inode, writer: Writer) -> Opened:
        # The kernel appends at the size that it last saw, so what it would cache of an append cannot be trusted.
        bypass_pages = writer.append or inode.entry.live
        return Opened(self._add(Handle(inode, writer=writer)), bypass_pages, keep_pages=False)

    def _add(self, handle: Handle) -> int:
        number = next(self._numbers)
        self._handles[number] = handle
        handle.inode.handles += 1
        return number

    def read(self, number: int, offset: int, size: int) -> bytes:
        handle = self._handles[number]
        inode, lock = handle.inode, self._cache.lock
        if inode.entry.live and (content := handle.content):
            with lock.released():
                data = content.read(offset, size)
            handle.bytes_read += len(data)
            return data
        self._cache.refresh(inode, is_open=True)
        if inode.draft:
            return bytes(inode.draft.data[offset : offset + size])
        entry = inode.entry
        if handle.content is None or handle.version != entry:
            with lock.released() if entry.size > _SMALL else nullcontext():
                data = read_blob(self._cache.memory.db, entry.blob, entry.size)
            handle.content, handle.version = Content.of(data), entry
        return handle.content.read(offset, size)

    def write(self, number: int, offset: int, data: bytes) -> None:
        handle = self._handles[number]
        inode, writer = handle.inode, handle.writer
        if writer is None:
            raise Errno(errno.EBADF)
        if writer.kind == CONTROL:
            self._run_commands(writer, data)
            return
        if writer.error:
            if writer.refused and len(writer.refused.data) < places.LARGEST_FILE:
                writer.refused.write(None, data)
            raise Errno(writer.error)
        store_now = writer.redirected and writer.writes < _WRITES_STORED_AT_ONCE and len(data) % _BLOCK
        if store_now:
            self._cache.lock.expect_wait()
        draft = self.draft(inode)
        draft.writers.add(writer)
        self._check_size(inode, writer.editor, (len(draft.data) if writer.append else offset) + len(data), data)
        draft.write(None if writer.append else offset, data)
        writer.writes += 1
        if store_now:
            self.store(inode, writer.editor, writer)

    def _run_commands(self, writer: Writer, data: bytes, *, is_last: bool = False) -> None:
        """Run the lines that were written to /ctl. An unfinished line waits for its end, or for the flush."""
        self._cache.lock.expect_wait()
        text = writer.line + data
        lines, _, writer.line = text.rpartition(b"\n")
        if is_last or len(writer.line) > places.LARGEST_FILE:
            lines, writer.line = text, b""
        if lines:
            with self._cache.writing():
                writer.editor.write(CONTROL, lines)

    def set_attributes(
        self, number: int, handle: int | None, size: int | None, mode: int | None, mtime: int | None, pid: int
    ) -> Attributes:
        """Truncate, chmod or touch. None leaves an attribute as it is."""
        self._cache.lock.expect_wait()
        self._cache.stat(number)
        inode = self._inodes[number]
        if size is not None and inode.path != CONTROL:
            self._resize(inode, size, None if handle is None else self._handles[handle].writer, pid)
        permissions = None if mode is None else stat.S_IMODE(mode)
        if inode.draft:
            inode.draft.set_metadata(permissions, mtime)
        elif (permissions is not None or mtime is not None) and inode.path:
            with self._cache.turn():
                path = inode.require_path()
                with self._cache.writing():
                    self._cache.editor(pid).set_metadata(path, permissions=permissions, mtime=mtime)
        return self._cache.refresh(inode, is_open=True)

    def _resize(self, inode: Inode, size: int, open_writer: Writer | None, pid: int) -> None:
        writer = open_writer or self._new_writer(inode.require_path(), 0, pid)
        self._check_size(inode, writer.editor, size)
        draft = self.draft(inode)
        draft.writers.add(writer)
        draft.resize(size)
        if not open_writer:  # No flush will follow.
            self.store(inode, writer.editor)

    def _check_size(self, inode: Inode, editor: Editor, size: int, more: bytes = b"") -> None:
        if size <= places.LARGEST_FILE:
            return
        path, draft = inode.require_path(), inode.draft
        text = (bytes(draft.data) if draft else b"") + more
        try:
            with self._cache.writing(), editor.attempt(path, text):
                places.check_size(path, size)
        except DheeError as error:
            if draft:
                self._discard(inode, draft, error.errno)
            raise

    def flush(self, number: int) -> None:
        handle = self._handles[number]
        inode, writer = handle.inode, handle.writer
        if writer is None:
            if handle.bytes_read:
                self._count_expansion(handle)
            return
        writer.redirected = writer.redirected or not writer.writes
        if writer.kind == CONTROL:
            self._run_commands(writer, b"", is_last=True)
        elif writer.refused and writer.refused.written:  # It will be refused again, now with the whole text.
            self._cache.lock.expect_wait()
            writer.refused.written = False
            save = writer.refused.saver(writer.editor, inode.require_path(), None)
            with suppress(DheeError), self._cache.writing():
                save()
        elif inode.draft and not writer.error and (inode.draft.written or writer.may_be_empty):
            self.store(inode, writer.editor, writer)
        if writer.error:
            raise Errno(writer.error)

    def _count_expansion(self, handle: Handle) -> None:
        """Count reading a pointer once for each open. All that was read counts, whatever a grep then passed on."""
        if handle.content and (pointer := handle.content.pointer) and not handle.is_counted:
            self._cache.lock.expect_wait()
            handle.is_counted, tokens = True, -(-handle.bytes_read // 4)
            with self._cache.reading() as tree:
                expansion.log(tree.memory, [pointer], tokens)

    def release(self, number: int) -> None:
        """Close a handle. The kernel does not wait for this, so only what no flush stores is left to it: `: > f`."""
        handle = self._handles[number]
        inode, writer = handle.inode, handle.writer
        must_store = False
        if writer and not writer.error and inode.draft:
            self._cache.lock.expect_wait()
            others = (other for other in self._handles.values() if other.writer and other is not handle)
            must_store = inode.draft.emptied_by is writer or not any(other.inode is inode for other in others)
        try:
            if writer and must_store:
                self.store(inode, writer.editor, writer)
        finally:
            del self._handles[number]
            inode.handles -= 1
            if inode.draft and not inode.handles:
                self._inodes.set_draft(inode, None)

    def draft(self, inode: Inode) -> Draft:
        """Return the inode's draft, which is first made from the stored bytes if there is none."""
        while inode.draft is None:
            self._cache.refresh(inode, is_open=True)
            path, entry, stamp = inode.path, inode.entry, inode.stamp
            with self._cache.reading() as tree:
                data = tree.last_bytes(path, entry)
            if inode.draft is None and inode.stamp == stamp:
                self._inodes.set_draft(inode, Draft(data, replaces=False))
        return inode.draft

    def store(self, inode: Inode, editor: Editor, writer: Writer | None = None) -> None:
        """Store the inode's draft. If the tree refuses it, the draft is discarded."""
        with self._cache.turn():
            draft, path = inode.draft, inode.path
            if draft is None or path is None:  # Another handle has stored it, or the file was removed while open.
                return
            edits, size = draft.edits, len(draft.data)
            save = draft.saver(editor, path, writer.revision if writer else None)
            try:
                with self._cache.writing():
                    revision = save()
            except DheeError as error:
                if writer:
                    draft.writers.add(writer)
                    if error.errno == errno.EACCES:
                        writer.refused, draft.written = draft, False
                self._discard(inode, draft, error.errno)
                raise
            if writer:
                writer.revision, writer.may_be_empty = revision, False
            if draft.edits == edits and inode.draft is draft:
                inode.draft = None
            elif draft.stored_size is not None:
                draft.stored_size = size
            draft.base = None
            self._inodes.invalidate(inode)

    def _discard(self, inode: Inode, draft: Draft, code: int) -> None:
        """Fail the draft's writers. If one has stored its first lines already, put back what they replaced."""
        if inode.draft is draft:
            inode.draft = None
        self._inodes.invalidate(inode)
        for writer in list(draft.writers):
            writer.error = code
            if writer.revision and writer.replaces and (path := inode.path):
                with suppress(DheeError), self._cache.writing():
                    if writer.before is None:
                        writer.editor.remove(path)
                    else:
                        writer.editor.write(path, writer.before, amends=writer.revision)
