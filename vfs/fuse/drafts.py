"""Bytes that were written to an open file and are not stored yet, and the state of each writer."""

import stat
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from dhee.memory.core.routes import DirEntry
from dhee.vfs.editor import Editor


class Draft:
    """A file as its writers have left it. All handles of a file share one draft, as they would share a disk's file."""

    def __init__(self, data: bytes, *, replaces: bool) -> None:
        self.data = bytearray(data)
        # While the draft has only been appended to, this many of its bytes are stored already. Storing just the rest
        # cannot overwrite lines that another door has added.
        self.stored_size: int | None = None if replaces else len(data)
        self.base = None if replaces else data  # the text that is being edited; None after a truncation
        self.emptied_by: Writer | None = None
        self.written = False  # `> file` flushes once before it writes, and that must not store the truncation
        self.edits = 0
        self.mode: int | None = None
        self.mtime: int | None = None  # as set by a tool
        self.private = False
        self.writers: set[Writer] = set()
        self._touched = time.time_ns()

    def entry(self, stored: DirEntry) -> DirEntry:
        mtime = self._touched if self.mtime is None else self.mtime
        return stored._replace(size=len(self.data), mode=self.mode or stored.mode, mtime=mtime)

    def write(self, offset: int | None, data: bytes) -> None:
        """Write at `offset`, or at the end if that is None."""
        if offset is None:
            self.data += data
        else:
            self.data += bytes(max(0, offset - len(self.data)))
            self.data[offset : offset + len(data)] = data
            self.stored_size = None
        self._edited()

    def resize(self, size: int) -> None:
        self.data[size:] = bytes(max(0, size - len(self.data)))
        self.stored_size = self.base = None
        self._edited()

    def set_metadata(self, permissions: int | None, mtime: int | None) -> None:
        if permissions is not None:
            self.mode = stat.S_IFREG | permissions
        if mtime is not None:
            self.mtime = mtime
        self.edits += 1

    def saver(self, editor: Editor, path: str, amends: int | None) -> Callable[[], int | None]:
        """Returns a function that stores the draft as it is now. Writers may go on while that runs."""
        data, append = bytes(self.data[self.stored_size :]), self.stored_size is not None
        write = partial(editor.write, path, data, append=append, base=None if append else self.base, amends=amends)
        return partial(write, mode=self.mode, mtime=self.mtime, private=self.private)

    def _edited(self) -> None:
        self.written = True
        self.edits += 1
        self.mtime, self._touched = None, time.time_ns()


@dataclass(eq=False)
class Writer:
    """The state of one handle that is open for writing."""

    editor: Editor
    kind: str  # of the document that is written, or CONTROL
    append: bool
    replaces: bool = False  # the file was created or emptied by this open
    before: bytes | None = None  # what the file held when it was emptied; None if it was new
    may_be_empty: bool = False  # the file is new, and can be stored before anything is written to it
    writes: int = 0
    redirected: bool = False  # flushed before its first write, as a shell does when it sets up `>`
    revision: int | None = None  # made by an earlier flush, and replaced by the next
    error: int | None = None
    refused: Draft | None = None  # takes what is written after a refusal, so that /errors gets the whole text
    line: bytes = b""  # the unfinished last line that was written to /ctl
