"""Open files, and the bytes written to them that are not stored yet."""

import stat
import time
from collections.abc import Callable

from dhee.memory.core.routes import Content, DirEntry
from dhee.vfs.editor import Editor
from dhee.vfs.fuse.nodes import Node


class Draft:
    """A file as its writers have left it. All its handles share one, as they would share a disk's."""

    def __init__(self, data: bytes, *, replaces: bool) -> None:
        self.data = bytearray(data)
        # While only appended to, how much of it is stored. Appending by itself cannot overwrite another door's lines.
        self.kept: int | None = None if replaces else len(data)
        self.base = None if replaces else data  # what it is an edit of, unless it has been cut
        self.emptied_by: Writing | None = None
        self.written = False  # `> file` flushes once before it writes, and that must not store the truncation
        self.edits = 0
        self.mode: int | None = None
        self.mtime: int | None = None  # as set by a tool
        self.private = False
        self.writers: set[Writing] = set()
        self._touched = time.time_ns()

    def entry(self, stored: DirEntry) -> DirEntry:
        mtime = self._touched if self.mtime is None else self.mtime
        return stored._replace(size=len(self.data), mode=self.mode or stored.mode, mtime=mtime)

    def write(self, offset: int | None, data: bytes) -> None:
        """With no offset, at the end."""
        if offset is None:
            self.data += data
        else:
            self.data += bytes(max(0, offset - len(self.data)))
            self.data[offset : offset + len(data)] = data
            self.kept = None
        self._edited()

    def resize(self, size: int) -> None:
        self.data[size:] = bytes(max(0, size - len(self.data)))
        self.kept = self.base = None
        self._edited()

    def set_metadata(self, permissions: int | None, mtime: int | None) -> None:
        if permissions is not None:
            self.mode = stat.S_IFREG | permissions
        if mtime is not None:
            self.mtime = mtime
        self.edits += 1

    def store(self, editor: Editor, path: str, amends: int | None) -> Callable[[], int | None]:
        """The work of storing the draft as it is now, for a thread to do while writers go on."""
        data, append, mode, mtime = (bytes(self.data[self.kept :]), self.kept is not None, self.mode, self.mtime)
        base = None if append else self.base
        return lambda: editor.write(
            path, data, append=append, base=base, mode=mode, mtime=mtime, private=self.private, amends=amends
        )

    def _edited(self) -> None:
        self.written = True
        self.edits += 1
        self.mtime, self._touched = None, time.time_ns()


class Handle:
    __slots__ = ("bytes_read", "content", "node", "version", "writing")

    def __init__(self, node: Node, content: Content | None = None, writing: "Writing | None" = None) -> None:
        self.node = node
        self.content = content  # of a computed file, as it was when opened; of a stored one, as last read
        self.version: DirEntry | None = None
        self.writing = writing
        self.bytes_read = 0  # of a computed file; below 0 once that has been counted
        node.handles += 1


class Writing:
    """The state of one handle that is open for writing."""

    def __init__(self, editor: Editor, kind: str, *, append: bool) -> None:
        self.editor = editor
        self.kind = kind
        self.append = append
        self.writes = 0
        self.redirected = False  # flushed before its first write, as a shell does when it sets up `>`
        self.revision: int | None = None  # made by an earlier flush, and replaced by the next
        self.before: bytes | None = None  # what the file held when it was emptied; None if it was new
        self.replaces = False
        self.may_be_empty = False  # a new file that can be stored before anything is written to it
        self.error: int | None = None
        self.refused: Draft | None = None  # grows with what is written after a refusal, to reach /errors whole
        self.line = b""  # of /ctl, not ended yet

    def put_back(self, path: str) -> None:
        if self.before is None:
            self.editor.remove(path)
        else:
            self.editor.write(path, self.before, amends=self.revision)
