"""Which lines of one file grep selects, and how it prints them. The file is searched whole, not line by line."""

import itertools
from collections.abc import Iterator

from dhee.shell.arguments import Arguments
from dhee.shell.call import Call, encode
from dhee.shell.files.patterns import Pattern, Span
from dhee.store.errors import UsageError


class Selector:
    def __init__(self, call: Call, pattern: Pattern) -> None:
        arguments = call.arguments
        self._call = call
        self._pattern = pattern
        self._invert = "invert-match" in arguments
        listing = arguments.last_of("files-with-matches", "files-without-match")
        self.output = "quiet" if "quiet" in arguments else listing or ("count" if "count" in arguments else "")
        most = arguments.number("max-count")
        self.most = None if most is None or most < 0 else most
        every_file = self._invert or self.output in ("count", "files-without-match")
        self.required = b"" if every_file else pattern.required  # A file without it can be left unread.
        self._binary = _binary_files(arguments)
        self._null = b"\0" if "null" in arguments else b""
        self._printer = _Printer(call, pattern)

    def search(self, name: str, data: bytes, is_named: bool) -> bool:
        """Search one file and print what the flags ask for. Returns whether any line was selected."""
        is_binary = self._binary != "text" and b"\0" in data
        if is_binary:
            data = data.replace(b"\0", b"\n") if self._binary == "binary" else b""
        lines = itertools.islice(self._others(data) if self._invert else self._matching(data), self.most)
        first = next(lines, None)
        if self.output == "count":
            count = (first is not None) + sum(1 for _ in lines)
            head = encode(name) + (self._null or b":") if is_named else b""
            self._call.write(b"%s%d\n" % (head, count))
        elif self.output == ("files-with-matches" if first else "files-without-match"):
            self._call.write(encode(name) + (self._null or b"\n"))
        elif first and not self.output and is_binary:
            self._call.warn(f"{name}: binary file matches")
            self._printer.has_printed = True
        elif first and not self.output:
            self._printer.print(encode(name) if is_named else b"", data, itertools.chain([first], lines))
        return first is not None

    def _matching(self, data: bytes) -> Iterator[Span]:
        """Yield the start and end of each matching line, without its newline."""
        text, search, position = self._pattern.prepared(data), self._pattern.search, 0
        while position < len(data) and (spans := search(text, position)):
            at = spans[0][0]
            start = data.rfind(b"\n", 0, at) + 1
            if start == len(data):
                return
            end = _line_end(data, at)
            yield start, end
            position = end + 1

    def _others(self, data: bytes) -> Iterator[Span]:
        position = 0
        for start, end in itertools.chain(self._matching(data), [(len(data), 0)]):
            yield from _lines(data, position, start)
            position = end + 1


def _binary_files(arguments: Arguments) -> str:
    flag = arguments.last_of("text", "I", "binary-files")
    kind = {"text": "text", "I": "without-match", None: "binary"}.get(flag, arguments.get("binary-files"))
    if kind not in ("binary", "text", "without-match"):
        raise UsageError("--binary-files takes binary, text or without-match")
    return kind


def _line_end(data: bytes, position: int) -> int:
    end = data.find(b"\n", position)
    return len(data) if end < 0 else end


def _lines(data: bytes, position: int, stop: int) -> Iterator[Span]:
    while position < stop:
        end = _line_end(data, position)
        yield position, end
        position = end + 1


class _Printer:
    def __init__(self, call: Call, pattern: Pattern) -> None:
        arguments = call.arguments
        self._write = call.write
        self._pattern = pattern
        around, before, after = lengths = [
            arguments.number(key) for key in ("context", "before-context", "after-context")
        ]
        if any(length and length < 0 for length in lengths):
            raise UsageError("the lines of context cannot be fewer than 0")
        self._before = (around if before is None else before) or 0
        self._after = (around if after is None else after) or 0
        self._has_context = lengths != [None] * 3
        self._separates = self._has_context and "no-group-separator" not in arguments
        self._numbers, self._offsets = "line-number" in arguments, "byte-offset" in arguments
        self._only = "only-matching" in arguments
        self._matching_mark = b"-" if "invert-match" in arguments else b":"
        self._null = b"\0" if "null" in arguments else b""
        self.has_printed = False

    def print(self, name: bytes, data: bytes, selected: Iterator[Span]) -> None:
        number, counted, last_end = 1, 0, -2
        lines = self._with_context(data, selected) if self._has_context else ((s, b":") for s in selected)
        for (start, end), mark in lines:
            if self._separates and self.has_printed and start != last_end + 1:
                self._write(b"--\n")
            self.has_printed, last_end = True, end
            head = name and name + (self._null or mark)
            if self._numbers:
                number, counted = number + data.count(b"\n", counted, start), start
                head += b"%d%s" % (number, mark)
            line = data[start:end]
            if not self._only:
                self._write(head + (b"%d%s" % (start, mark) if self._offsets else b"") + line + b"\n")
                continue
            for (first, last), *_ in self._pattern.matches(line) if mark == self._matching_mark else ():
                if first < last:
                    offset = b"%d%s" % (start + first, mark) if self._offsets else b""
                    self._write(head + offset + line[first:last] + b"\n")

    def _with_context(self, data: bytes, selected: Iterator[Span]) -> Iterator[tuple[Span, bytes]]:
        """Yield each selected line marked `:`, and the lines around it marked `-`."""
        position, owed = 0, 0  # `owed` counts the lines of context that are due after the last selected line
        for start, end in itertools.chain(selected, [(len(data), -1)]):
            for line in itertools.islice(_lines(data, position, start), owed):
                yield line, b"-"
                position = line[1] + 1
            if end < 0:
                return
            first = start
            for _ in range(self._before):
                if first <= position:
                    break
                first = data.rfind(b"\n", 0, first - 1) + 1
            yield from ((line, b"-") for line in _lines(data, first, start))
            yield (start, end), b":"
            position, owed = end + 1, self._after
