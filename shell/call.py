"""What a running command is handed."""

import errno
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from dhee.memory.core import Memory
from dhee.memory.core.routes import Content, DirEntry
from dhee.shell.arguments import Arguments
from dhee.store.errors import NotFound, PathError, UsageError
from dhee.store.text import NOT_TEXT, decode, is_text, one_line
from dhee.vfs import lookup
from dhee.vfs.tree import Tree

if TYPE_CHECKING:
    from dhee.shell.interpreter import Shell
    from dhee.vfs.editor import Editor

NULL = "/dev/null"
STREAMS = ("-", "/dev/stdin", NULL)  # operands that name no file of the tree
LARGEST_OUTPUT = 320 * 1024 * 1024  # A pointer of the largest size fits, with line numbers.
# For sort and diff, which hold each line as an object of its own.
LARGEST_INPUT = 64 * 1024 * 1024
MOST_LINES = 2_000_000

Sink = Callable[[bytes], object]


def encode(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="replace")


class Call:
    def __init__(self, shell: "Shell", stdin: Callable[[], bytes] | None, write: Sink, write_error: Sink) -> None:
        self.shell = shell
        self.name = ""
        self.arguments = Arguments([], [])
        self.write = write
        self.write_error = write_error
        self.data: Mapping[str, object] = {}
        self.status = 0
        self.trouble = 1
        self.broke_off = False
        self.is_terminal = False  # whether its output goes straight to one
        self.has_stdin = stdin is not None  # whether anything is piped or redirected into it
        self._stdin = stdin

    @cached_property
    def memory(self) -> Memory:
        return self.shell.open_memory()

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.memory, opened=self.shell.opened, cwd=self.shell.cwd)

    @cached_property
    def editor(self) -> "Editor":
        from dhee.vfs.editor import Editor

        return Editor(self.tree, self.shell.control)

    @property
    def operands(self) -> list[str]:
        return self.arguments.operands

    def stdin(self) -> bytes:
        """It can be read once."""
        source, self._stdin = self._stdin, None
        return source() if source else b""

    def text(self, what: str, start: int = 0) -> str:
        """The operands as one text or, if there are none, the input."""
        operands = self.operands[start:]
        if operands and operands != ["-"]:
            return " ".join(operands)
        if not is_text(data := self.stdin()):
            raise UsageError(f"the input is {NOT_TEXT}")
        text = decode(data)
        if not text.strip():
            raise UsageError(f"{what} is missing; give it as an argument, or pipe text in")
        return text

    def resolve(self, path: str, *, follow: bool = True) -> tuple[str, DirEntry | None]:
        """The physical path, and what is there. Only the last name may be missing."""
        return lookup.resolve(self.tree, path, self.shell.cwd, follow=follow)

    def existing(self, path: str, *, follow: bool = True) -> tuple[str, DirEntry]:
        physical, entry = self.resolve(path, follow=follow)
        if entry is None:
            raise NotFound(path)
        return physical, entry

    def open(self, path: str) -> Content:
        """A file operand. `-` is the input."""
        if path in STREAMS:
            return Content.of(b"" if path == NULL else self.stdin())
        physical, entry = self.existing(path)
        if entry.is_dir:
            raise PathError(errno.EISDIR, path)
        return self.tree.open(physical)

    def read(self, path: str) -> bytes:
        content = self.open(path)
        return content.read(0, content.size)

    def listed(self, name: str) -> str:
        """A name for a listing. A program gets it as it is, as from GNU's tools."""
        return one_line(name) if self.is_terminal else name

    def print(self, text: str = "", end: str = "\n") -> None:
        self.write(encode(text + end))

    def warn(self, message: object) -> None:
        if message:
            self.write_error(encode(f"{self.name}: {message}\n"))

    def warn_of_masking(self, *texts: str) -> int:
        """Tell the writer of these texts if a secret was masked in them. Returns how many were."""
        from dhee.memory.text import capture

        count = capture.count_masked(*texts)
        self.warn(capture.masking_notice(count))
        return count

    def fail(self, message: object) -> None:
        """Report an error and go on. The command will exit with its code for trouble."""
        self.warn(message)
        self.status = self.trouble

    def report(self, data: Mapping[str, object], text: str) -> None:
        """A verb's result, for a program and for a reader."""
        self.data = data
        if "json" in self.arguments:
            import json

            text = json.dumps(data, ensure_ascii=False)
        if text:
            self.print(text.removesuffix("\n"))
