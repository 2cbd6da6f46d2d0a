"""grep: its flags, and which files it reads. `dhee.shell.files.selection` searches each."""

import re
from collections.abc import Iterator

from dhee.shell.arguments import Arguments
from dhee.shell.call import STREAMS
from dhee.shell.command import Call, Flag, command
from dhee.shell.files import patterns
from dhee.shell.files.selection import Selector
from dhee.shell.files.walk import Visit, Walk
from dhee.shell.syntax import globs
from dhee.store import paths
from dhee.store.errors import PathError, UsageError

_DIALECTS = {"basic-regexp": "basic", "extended-regexp": "extended", "fixed-strings": "fixed", "perl-regexp": "perl"}


@command(
    "grep",
    "PATTERN [PATH...]",
    Flag("-G --basic-regexp", "PATTERN is a basic regular expression (the default)"),
    Flag("-E --extended-regexp", "PATTERN is an extended regular expression"),
    Flag("-F --fixed-strings", "PATTERN is plain text"),
    Flag("-P --perl-regexp", "PATTERN is Perl's kind, without lookaround and back-references"),
    Flag("-e --regexp", "a pattern; may be repeated", "PATTERN"),
    Flag("-f --file", "take the patterns from FILE, one a line", "FILE"),
    Flag("-i --ignore-case", "ignore case"),
    Flag("--no-ignore-case", "heed case (the default)"),
    Flag("-w --word-regexp", "match whole words"),
    Flag("-x --line-regexp", "match whole lines"),
    Flag("-v --invert-match", "select the lines that do not match"),
    Flag("-m --max-count", "stop after N lines of a file", "N"),
    Flag("-n --line-number", "print line numbers"),
    Flag("-b --byte-offset", "print byte offsets"),
    Flag("-H --with-filename", "print file names"),
    Flag("-h --no-filename", "print no file names"),
    Flag("-Z --null", "print a NUL after each file name"),
    Flag("-o --only-matching", "print only what matches"),
    Flag("-c --count", "print only a count of lines for each file"),
    Flag("-l --files-with-matches", "print only the names of files that match"),
    Flag("-L --files-without-match", "print only the names of files that do not"),
    Flag("-q --silent --quiet", "print nothing"),
    Flag("-s --no-messages", "say nothing of missing files"),
    Flag("-A --after-context", "print N lines after each match", "N"),
    Flag("-B --before-context", "print N lines before each match", "N"),
    Flag("-C -NUM --context", "print N lines around each match", "N"),
    Flag("--no-group-separator", "print no -- between matches"),
    Flag("-r --recursive", "search folders (the default)"),
    Flag("-R --dereference-recursive", "search folders, and follow the links in them"),
    Flag("--include", "search only the files whose names fit", "GLOB"),
    Flag("--exclude", "skip the files whose names fit", "GLOB"),
    Flag("--exclude-dir", "skip the folders whose names fit", "GLOB"),
    Flag("-a --text", "treat binary files as text"),
    Flag("-I", "skip binary files"),
    Flag("--binary-files", "binary, text or without-match", "TYPE"),
    Flag("--colour --color", "accepted; there is no colour", "[WHEN]"),
    Flag("--line-buffered", "accepted"),
    trouble=2,
)
def grep(call: Call) -> int:
    """Print the lines that match. A folder is searched with all that it holds."""
    arguments = call.arguments
    sources, operands = _sources(call)
    selector = Selector(call, _pattern(call, sources))
    if selector.most == 0 and selector.output != "files-without-match":
        return 1
    files = _Files(call, selector.required)
    recursive = "recursive" in arguments or "dereference-recursive" in arguments
    naming = arguments.last_of("with-filename", "no-filename")
    found = False
    default = None if recursive or not call.has_stdin else "-"
    for typed in operands or (default,):
        for name, data, in_folder in files.of(typed):
            is_named = naming == "with-filename" if naming else in_folder or len(operands) > 1
            found |= selector.search(name, data, is_named)
            if found and selector.output == "quiet":
                return 0
    return call.status or int(not found)


def _sources(call: Call) -> tuple[list[str], list[str]]:
    """Return the patterns, and the operands that name files."""
    texts, operands = call.arguments.every("regexp"), call.operands
    for path in call.arguments.every("file"):
        if data := call.read(path):
            texts.append(data.decode(errors="surrogateescape").removesuffix("\n"))
    if not texts and "file" not in call.arguments:
        if not operands:
            raise UsageError("the pattern is missing; usage: grep PATTERN [PATH...]")
        texts, operands = operands[:1], operands[1:]
    if sum(map(len, texts)) > 1 << 20:
        raise UsageError("the patterns are over the limit of 1 MiB")
    return [line for text in texts for line in text.split("\n")], operands


def _pattern(call: Call, sources: list[str]) -> patterns.Pattern:
    arguments = call.arguments
    chosen = [dialect for key, dialect in _DIALECTS.items() if key in arguments]
    if len(chosen) > 1:
        raise UsageError("give only one of -E, -F, -G and -P")
    dialect = chosen[0] if chosen else "basic"
    if dialect in ("basic", "extended") and any(r"\d" in re.findall(r"\\.", text) for text in sources):
        call.warn(r"warning: \d matches the letter d; for a digit, use [0-9] or -P")
    ignore_case = arguments.last_of("ignore-case", "no-ignore-case") == "ignore-case"
    whole = "line" if "line-regexp" in arguments else "word" if "word-regexp" in arguments else ""
    return patterns.compile_any(sources, patterns.Options(dialect, ignore_case, whole))


class _Filter:
    """--include, --exclude and --exclude-dir."""

    def __init__(self, arguments: Arguments) -> None:
        given = [(key, glob) for key, glob in arguments.given if key in ("include", "exclude")]
        self._rules = [(key == "include", globs.matcher(glob)) for key, glob in reversed(given)]
        self._folders = [globs.matcher(glob.rstrip("/") or glob) for glob in arguments.every("exclude-dir")]
        self.is_empty = not self._rules and not self._folders

    def takes_file(self, *names: str) -> bool:
        """The last rule that fits decides. If none fits, the file is searched unless the first rule is --include."""
        for included, fits in self._rules:
            if any(map(fits, names)):
                return included
        return not (self._rules and self._rules[-1][0])

    def takes_folder(self, *names: str) -> bool:
        return not any(fits(name) for fits in self._folders for name in names)


class _Files:
    def __init__(self, call: Call, required: bytes) -> None:
        self._call = call
        self._required = required
        self._filter = _Filter(call.arguments)
        self._walk = Walk(call)

    def of(self, typed: str | None) -> Iterator[tuple[str, bytes, bool]]:
        """Yield each file's name, its bytes, and whether it was found in a folder. None means the working directory."""
        try:
            if typed in STREAMS:
                yield "(standard input)" if typed == "-" else typed, self._call.read(typed), False
                return
            node = self._walk.start("." if typed is None else typed)
            parts = typed.split("/") if typed else []
            # As in GNU's grep, a glob may fit any ending of an operand: c, b/c or a/b/c.
            endings = ["/".join(parts[start:]) for start in range(len(parts))[-64:]]
            if not node.entry.is_dir:
                if self._filter.takes_file(*endings):
                    yield self._call.listed(node.shown), self._walk.read(node), False
            elif self._filter.takes_folder(*endings):
                prefix = "" if typed is None else typed.rstrip("/") + "/"
                follow = "dereference-recursive" in self._call.arguments
                for name, data in self._linked(node, "") if follow else self._stored(node.path):
                    yield self._call.listed(prefix + name), data, True
        except PathError as error:
            self._fail(error)

    def _stored(self, folder: str) -> Iterator[tuple[str, bytes]]:
        length = len(paths.join(folder, ""))
        for path, data in self._call.tree.files(folder, self._required):
            if not self._filter.is_empty:
                *folders, name = path[length:].split("/")
                if not (self._filter.takes_file(name) and self._filter.takes_folder(*folders)):
                    continue
            yield path[length:], data

    def _linked(self, folder: Visit, prefix: str) -> Iterator[tuple[str, bytes]]:
        for child in self._walk.children(folder):
            name = child.entry.name
            try:
                node = self._walk.target(child)
            except PathError as error:
                if self._filter.takes_file(name):
                    self._fail(error)
                continue
            if node.loops:
                self._call.warn(f"{prefix}{name}: warning: recursive directory loop")
            elif not node.entry.is_dir:
                if self._filter.takes_file(name):
                    yield prefix + name, self._walk.read(node)
            elif self._filter.takes_folder(name):
                yield from self._linked(node, f"{prefix}{name}/")

    def _fail(self, error: PathError) -> None:
        self._call.fail("" if "no-messages" in self._call.arguments else error)
