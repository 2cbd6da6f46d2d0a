"""diff: which files it pairs, and how it prints what `dhee.shell.files.edits` finds."""

import errno
import io
import re
import shlex
import time
from collections.abc import Iterator

from dhee.memory.core.routes import READ_ONLY, DirEntry
from dhee.shell.call import LARGEST_INPUT, MOST_LINES, STREAMS, Sink
from dhee.shell.command import Call, Flag, command
from dhee.shell.files import edits
from dhee.shell.files.edits import Hunk
from dhee.shell.files.escapes import escaped
from dhee.shell.files.walk import FULL_TIME, Visit, Walk
from dhee.shell.syntax import globs
from dhee.store import paths
from dhee.store.errors import PathError, UsageError

_ABSENT = ""  # the path of a missing file that -N treats as empty


@command(
    "diff",
    "OLD NEW",
    Flag("-u --unified", "unified output, with 3 lines of context"),
    Flag("-U", "unified output, with N lines of context", "N"),
    Flag("-r --recursive", "compare the folders below too"),
    Flag("-q --brief", "say only which files differ"),
    Flag("-s --report-identical-files", "say which files are the same"),
    Flag("-N --new-file", "treat a missing file as empty"),
    Flag("-x --exclude", "skip the names that fit", "GLOB"),
    Flag("-i --ignore-case", "ignore case"),
    Flag("-w --ignore-all-space", "ignore all white space"),
    Flag("-b --ignore-space-change", "ignore changes in the amount of white space"),
    Flag("-Z --ignore-trailing-space", "ignore white space at the end of a line"),
    Flag("-a --text", "treat binary files as text"),
    Flag("--color", "accepted; there is no colour", "[WHEN]"),
    trouble=2,
)
def diff(call: Call) -> int:
    """Compare files or folders. Exits 1 if they differ."""
    if len(call.operands) != 2:
        raise UsageError("give two files or folders; usage: diff OLD NEW")
    comparison = _Comparison(call)
    comparison.operands(*call.operands)
    return call.status or int(comparison.differs)


class _Comparison:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._walk = Walk(call)
        self._given = {key for key, _ in call.arguments.given}
        self._excluded = [globs.matcher(glob) for glob in call.arguments.every("exclude")]
        self._context = call.arguments.number("U")
        if self._context is not None and self._context < 0:
            raise UsageError("the lines of context cannot be fewer than 0")
        if "unified" in self._given:
            self._context = max(self._context or 0, 3)
        self.differs = False

    def operands(self, first: str, second: str) -> None:
        old, new = self._operand(first, second), self._operand(second, first)
        if old.entry.is_dir != new.entry.is_dir and _ABSENT not in (old.path, new.path):
            folder, file = (old, new) if old.entry.is_dir else (new, old)
            inside = self._operand(paths.join(folder.shown, file.shown.rpartition("/")[2]), file.shown)
            old, new = (inside, new) if old.entry.is_dir else (old, inside)
        self._pair(old, new)

    def _operand(self, typed: str, other: str) -> Visit:
        if typed in STREAMS:
            return Visit(typed, typed, DirEntry(typed, READ_ONLY, 0, time.time_ns()))
        try:
            return self._walk.start(typed)
        except PathError as error:
            if "new-file" not in self._given or error.errno != errno.ENOENT:
                raise
            return _absent(typed, self._walk.start(other))

    def _pair(self, old: Visit, new: Visit) -> None:
        if old.entry.is_dir != new.entry.is_dir:
            self._report(f"File {old.shown} is a {_kind(old)} while file {new.shown} is a {_kind(new)}")
        elif not old.entry.is_dir:
            if not self._files(old, new) and "report-identical-files" in self._given:
                self._call.print(f"Files {old.shown} and {new.shown} are identical")
        elif old.path == new.path:
            return
        elif old.above and "recursive" not in self._given:
            self._call.print(f"Common subdirectories: {old.shown} and {new.shown}")
        elif all(node.loops or node.path == _ABSENT for node in (old, new)):
            self._call.fail(f"{old.shown}: recursive directory loop")
        else:
            self._folders(old, new)

    def _folders(self, old: Visit, new: Visit) -> None:
        olds, news = (
            {child.entry.name: child for child in (self._walk.children(node) if node.path else ())}
            for node in (old, new)
        )
        for name in sorted(olds.keys() | news.keys()):
            if any(fits(name) for fits in self._excluded):
                continue
            if (name not in olds or name not in news) and "new-file" not in self._given:
                self._report(f"Only in {(old if name in olds else new).shown}: {name}")
                continue
            try:
                there = [self._walk.target(side[name]) for side in (olds, news) if name in side]
            except PathError as error:
                self._call.fail(error)
                continue
            self._pair(
                there[0] if name in olds else _absent(paths.join(old.shown, name), there[0]),
                there[-1] if name in news else _absent(paths.join(new.shown, name), there[0]),
            )

    def _report(self, line: str) -> None:
        self.differs = True
        self._call.print(line)

    def _read(self, node: Visit) -> bytes:
        if node.path in STREAMS:
            return self._call.read(node.path)
        return self._walk.read(node) if node.path else b""

    def _files(self, old: Visit, new: Visit) -> bool:
        """Print how two files differ. Returns whether they do."""
        a, b = old.entry, new.entry
        if old.path == new.path or (a.blob is not None and (a.blob, a.size) == (b.blob, b.size)):
            return False
        before, after = self._read(old), self._read(new)
        if before == after:
            return False
        is_binary = "text" not in self._given and (b"\0" in before[:4096] or b"\0" in after[:4096])
        if len(before) + len(after) > LARGEST_INPUT or before.count(b"\n") + after.count(b"\n") > MOST_LINES:
            raise UsageError(
                f"the files differ, and are over the limit of {LARGEST_INPUT >> 20} MiB or {MOST_LINES:,} lines"
            )
        old_lines, new_lines = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
        compared = self._compared(old_lines), self._compared(new_lines)
        if compared[0] == compared[1] and not is_binary:
            return False
        if is_binary or "brief" in self._given:
            noun = "Files" if "brief" in self._given else "Binary files"
            self._report(f"{noun} {old.shown} and {new.shown} differ")
            return True
        self.differs = True
        if old.above:
            flags = [_shell_word(word) for word in self._call.arguments.typed]
            self._call.print(" ".join(["diff", *flags, _quoted(old.shown), _quoted(new.shown)]))
        changes = edits.changes(*compared, margin=self._context or 0)
        if self._context is None:
            _normal(self._call.write, old_lines, new_lines, changes)
        else:
            for mark, node in (("---", old), ("+++", new)):
                self._call.print(f"{mark} {_quoted(node.shown)}\t{node.modified(FULL_TIME)}")
            _unified(self._call.write, old_lines, new_lines, changes, self._context)
        return True

    def _compared(self, lines: list[bytes]) -> list[bytes]:
        if "ignore-case" in self._given:
            lines = [line.lower() for line in lines]
        if "ignore-all-space" in self._given:
            return [b"".join(line.split()) for line in lines]
        if "ignore-space-change" in self._given:
            return [re.sub(rb"\s+", b" ", line.rstrip()) for line in lines]
        return [line.rstrip() for line in lines] if "ignore-trailing-space" in self._given else lines


def _absent(shown: str, like: Visit) -> Visit:
    return Visit(shown, _ABSENT, DirEntry(like.entry.name, like.entry.mode, 0, 0), like.above)


def _kind(node: Visit) -> str:
    return "directory" if node.entry.is_dir else "regular file" if node.entry.size else "regular empty file"


def _shell_word(word: str) -> str:
    return f"'{word}'" if "=" in word and "'" not in word else shlex.quote(word)


def _quoted(name: str) -> str:
    """Quote a name so that `patch` can read it."""
    safe = escaped(name, rb'[^ -\x7f]|["\\]')
    return name if safe == name and " " not in name else f'"{safe}"'


def _write_lines(write: Sink, mark: bytes, lines: list[bytes]) -> None:
    for line in lines:
        write(mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n"))


def _normal(write: Sink, old: list[bytes], new: list[bytes], changes: list[Hunk]) -> None:
    def numbers(start: int, end: int) -> bytes:
        return b"%d,%d" % (start + 1, end) if end - start > 1 else b"%d" % end

    for change in changes:
        removed, added = old[change.old : change.old_end], new[change.new : change.new_end]
        letter = b"c" if removed and added else b"d" if removed else b"a"
        write(numbers(change.old, change.old_end) + letter + numbers(change.new, change.new_end) + b"\n")
        _write_lines(write, b"< ", removed)
        if letter == b"c":
            write(b"---\n")
        _write_lines(write, b"> ", added)


def _unified(write: Sink, old: list[bytes], new: list[bytes], changes: list[Hunk], context: int) -> None:
    def numbers(start: int, end: int) -> bytes:
        return b"%d" % end if end - start == 1 else b"%d,%d" % (start + (end > start), end - start)

    for hunk in _hunks(changes, context):
        first, last = hunk[0], hunk[-1]
        before, after = min(context, first.old), min(context, len(old) - last.old_end)
        position, end = first.old - before, last.old_end + after
        write(b"@@ -%s +%s @@\n" % (numbers(position, end), numbers(first.new - before, last.new_end + after)))
        for change in hunk:
            _write_lines(write, b" ", old[position : change.old])
            _write_lines(write, b"-", old[change.old : change.old_end])
            _write_lines(write, b"+", new[change.new : change.new_end])
            position = change.old_end
        _write_lines(write, b" ", old[position:end])


def _hunks(changes: list[Hunk], context: int) -> Iterator[list[Hunk]]:
    """Group the changes whose lines of context touch."""
    hunk: list[Hunk] = []
    for change in changes:
        if hunk and change.old - hunk[-1].old_end > 2 * context:
            yield hunk
            hunk = []
        hunk.append(change)
    yield hunk
