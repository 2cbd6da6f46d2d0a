"""find. Its expression is parsed into one function, which is then called for each entry."""

import errno
import math
import operator
import re
import stat
import time
from collections.abc import Callable
from contextlib import suppress

from dhee.shell.command import Call, command
from dhee.shell.files.walk import Visit, Walk, last_name
from dhee.shell.syntax import globs
from dhee.store.errors import DheeError, Invalid, PathError, UsageError
from dhee.store.text import shorten, suggestion

Test = Callable[[Visit], object]

_DEEPEST_NESTING = 32
_UNITS = {"": 512, "b": 512, "c": 1, "w": 2, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_PROGRAMS = ("-exec", "-execdir", "-ok", "-okdir")
_OPERATORS = (")", "-o", "-or", "-a", "-and")


@command("find", "[-L] [PATH...] [EXPRESSION]", parsing="none")
def find(call: Call) -> None:
    """List what is below a folder and passes the tests.

    Tests: -name -iname -path -ipath GLOB, -type f|d|l, -empty, -size [+-]N[ckMG], -newer FILE,
    -mtime [+-]DAYS, -mmin [+-]MINUTES, -true, -false. They are joined by ! -not -a -o ( ).
    Actions: -print, -print0, -printf FORMAT, -prune, -delete, -quit.
    Options: -maxdepth N, -mindepth N, -depth; before the paths, -L follows links.
    """
    words, links = call.operands[::-1], "-P"
    while words and words[-1] in ("-H", "-L", "-P"):
        links = words.pop()
    starts = []
    while words and not re.fullmatch(r"(?s)-.+|[(!]", words[-1]):
        starts.append(words.pop())
    search = _Search(call, links)
    test = _Parser(search, words).expression()
    with suppress(_Quit):
        for typed in starts or ["."]:
            try:
                node = search.start(typed)
            except PathError as error:
                call.fail(error)
            else:
                search.visit(node, test)


class _Quit(Exception):
    """Raised by -quit, to end the whole search at once."""


def _kind(node: Visit) -> str:
    return "d" if node.entry.is_dir else "l" if node.entry.is_link else "f"


class _Search:
    """The walk, and the actions that steer it."""

    def __init__(self, call: Call, links: str) -> None:
        self.call = call
        self.walk = Walk(call)
        self.links = links
        self.depths = {"-mindepth": 0, "-maxdepth": math.inf}
        self.contents_first = False
        self.top = ""
        self._is_pruned = False
        self._step: int | None = None

    def start(self, typed: str) -> Visit:
        node = self.walk.start(typed, follow=False)
        node = node if self.links == "-P" else self.walk.target_or_link(node)
        self.top = typed
        return node.named(last_name(typed) or "/")

    def visit(self, node: Visit, test: Test) -> None:
        if node.loops:
            self.call.fail(f"{node.shown}: file system loop detected")
            return
        depth, self._is_pruned = len(node.above), False
        is_tested = depth >= self.depths["-mindepth"]
        if is_tested and not self.contents_first:
            test(node)
        if node.entry.is_dir and depth < self.depths["-maxdepth"] and not self._is_pruned:
            for child in self.walk.children(node):
                self.visit(self.walk.target_or_link(child) if self.links == "-L" else child, test)
        if is_tested and self.contents_first:
            test(node)

    def prune(self, node: Visit) -> bool:
        self._is_pruned = True
        return True

    def quit(self, node: Visit) -> bool:
        raise _Quit

    def is_empty(self, node: Visit) -> bool:
        if node.entry.is_dir:
            return not self.call.tree.entries(node.path)
        return not node.entry.is_link and not node.entry.size

    def delete(self, node: Visit) -> bool:
        """Delete the node. All the deletions of one `find` are one step, so one `undo` takes them back."""
        try:
            if node.entry.name == "..":
                raise PathError(errno.EINVAL, node.shown, "refusing to remove '..'")
            if node.entry.name != ".":
                path = node.path if self.links == "-P" else self.call.existing(node.shown, follow=False)[0]
                self._step = self.call.editor.remove(path, step=self._step)
        except DheeError as error:
            self.call.fail(error)
            return False
        return True


class _Parser:
    def __init__(self, search: _Search, pending: list[str]) -> None:
        self._search = search
        self._pending = pending  # the words that are left, in reverse order
        self._given: set[str] = set()
        self._now = time.time_ns()
        self._plain: dict[str, Test] = {
            "-true": lambda node: True,
            "-false": lambda node: False,
            "-empty": search.is_empty,
            "-prune": search.prune,
            "-quit": search.quit,
            "-delete": search.delete,
            "-depth": lambda node: True,
            "-print": self._printing(lambda node: node.shown + "\n"),
            "-print0": self._printing(lambda node: node.shown + "\0"),
        }
        self._with_value: dict[str, Callable[[str, str], Test]] = {
            **dict.fromkeys(("-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename"), self._glob),
            **dict.fromkeys(("-maxdepth", "-mindepth"), self._depth),
            **dict.fromkeys(("-mtime", "-mmin"), self._age),
            "-type": self._type,
            "-size": self._size,
            "-newer": self._newer,
            "-printf": self._printf,
        }

    def expression(self) -> Test:
        test = self._any(0) if self._pending else self._plain["-true"]
        if self._pending:
            raise Invalid("there is a ) with no ( before it")
        if {"-delete", "-prune"} <= self._given and "-depth" not in self._given:
            raise Invalid("-prune does nothing beside -delete, which takes a folder's contents first")
        self._search.contents_first = bool(self._given & {"-delete", "-depth"})
        if self._given & {"-print", "-print0", "-printf", "-delete"}:
            return test
        show = self._plain["-print"]
        return lambda node: test(node) and show(node)

    def _takes(self, *words: str) -> bool:
        return bool(self._pending and self._pending[-1] in words and self._pending.pop())

    def _any(self, nesting: int) -> Test:
        tests = [self._all(nesting)]
        while self._takes("-o", "-or"):
            tests.append(self._all(nesting))
        return (lambda node: any(test(node) for test in tests)) if tests[1:] else tests[0]

    def _all(self, nesting: int) -> Test:
        tests = [self._one(nesting)]
        while self._takes("-a", "-and") or (self._pending and self._pending[-1] not in _OPERATORS):
            tests.append(self._one(nesting))
        return (lambda node: all(test(node) for test in tests)) if tests[1:] else tests[0]

    def _one(self, nesting: int) -> Test:
        if nesting > _DEEPEST_NESTING:
            raise UsageError(f"the expression is nested over the limit of {_DEEPEST_NESTING} deep")
        if not self._pending or self._pending[-1] in _OPERATORS:
            raise Invalid(f"a test is missing before {self._pending[-1] if self._pending else 'the end'}")
        if self._takes("!", "-not"):
            negated = self._one(nesting + 1)
            return lambda node: not negated(node)
        if self._takes("("):
            inner = self._any(nesting + 1)
            if not self._takes(")"):
                raise Invalid("there is a ( with no ) after it")
            return inner
        return self._primary(self._pending.pop())

    def _primary(self, word: str) -> Test:
        self._given.add(word)
        if word in self._plain:
            return self._plain[word]
        if word in self._with_value:
            if not self._pending:
                raise Invalid(f"{word} needs a value")
            return self._with_value[word](word, self._pending.pop())
        if word in _PROGRAMS:
            raise UsageError(f"{word} is not supported: this shell runs no program; use grep --include or a glob")
        if not word.startswith("-"):
            raise Invalid(f"paths come before the expression: '{shorten(word, 40)}'; is a glob unquoted?")
        near = suggestion(word, [*self._plain, *self._with_value])
        raise UsageError(f"unknown flag {shorten(word, 40)}{near or '; --help lists the flags'}")

    def _printing(self, text: Callable[[Visit], str]) -> Test:
        def show(node: Visit) -> bool:
            self._search.call.print(text(node._replace(shown=self._search.call.listed(node.shown))), end="")
            return True

        return show

    def _glob(self, word: str, glob: str) -> Test:
        fits = globs.matcher(glob, ignore_case=word.startswith("-i"))
        if word in ("-name", "-iname"):
            return lambda node: fits(node.entry.name)
        return lambda node: fits(node.shown)

    def _depth(self, word: str, value: str) -> Test:
        self._search.depths[word] = int(_parsed(word, value, "[0-9]{1,9}")[0])
        return self._plain["-true"]

    def _type(self, word: str, value: str) -> Test:
        kinds = _parsed(word, value, "[bcdflps](,[bcdflps])*")[0]
        return lambda node: _kind(node) in kinds

    def _size(self, word: str, value: str) -> Test:
        sign, number, unit = _parsed(word, value, "([+-]?)([0-9]{1,18})([bcwkMG]?)").groups()
        compare = {"+": operator.gt, "-": operator.lt, "": operator.eq}[sign]
        return lambda node: compare(-(-node.entry.size // _UNITS[unit]), int(number))

    def _age(self, word: str, value: str) -> Test:
        """Days are rounded down and minutes up, as GNU's find does."""
        sign, digits = _parsed(word, value, r"([+-]?)([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)").groups()
        unit = 10**9 * (86400 if word == "-mtime" else 60)
        limit = float(digits) + (word == "-mtime" and sign != "-")
        low, high = {"+": (limit, math.inf), "-": (-math.inf, limit), "": (limit - 1, limit)}[sign]
        return lambda node: low <= (self._now - node.entry.mtime) / unit < high

    def _newer(self, word: str, path: str) -> Test:
        mtime = self._search.start(path).entry.mtime
        return lambda node: node.entry.mtime > mtime

    def _printf(self, word: str, template: str) -> Test:
        pieces = re.findall(r"(?s)%(-?[1-9][0-9]{0,2})?(T.|.?)|\\(.)|([^%\\]+|\\)", template)
        for _, field, escape, text in pieces:
            if not (escape or text or field in _FIELDS or re.fullmatch("T[YymdHMFbaj]", field)):
                raise UsageError(f"-printf knows no %{field}; it has %{' %'.join(_FIELDS)} and %TY, %Tm...")

        def render(node: Visit, width: str, field: str, escape: str, text: str) -> str:
            if not field:
                return text or {"n": "\n", "t": "\t", "0": "\0", "\\": "\\"}.get(escape, f"\\{escape}")
            value = _FIELDS[field](node, self._search) if field in _FIELDS else node.modified(f"%{field[1]}")
            return f"%{width}s" % (value,)

        return self._printing(lambda node: "".join(render(node, *piece) for piece in pieces))


def _parsed(word: str, value: str, form: str) -> re.Match[str]:
    found = re.fullmatch(form, value)
    if found is None:
        raise Invalid(f"{word} cannot take '{shorten(value, 40)}'")
    return found


_FIELDS: dict[str, Callable[[Visit, _Search], object]] = {
    "%": lambda node, search: "%",
    "p": lambda node, search: node.shown,
    "P": lambda node, search: node.shown.removeprefix(search.top).removeprefix("/"),
    "f": lambda node, search: node.entry.name.rstrip("/") + "/" if node.shown[-1] == "/" else node.entry.name,
    "h": lambda node, search: node.shown.rstrip("/").rpartition("/")[0] if "/" in node.shown[:-1] else ".",
    "s": lambda node, search: node.entry.size,
    "d": lambda node, search: len(node.above),
    "y": lambda node, search: _kind(node),
    "m": lambda node, search: f"{stat.S_IMODE(node.entry.mode):o}",
    "M": lambda node, search: stat.filemode(node.entry.mode),
    "l": lambda node, search: search.call.tree.readlink(node.path) if node.entry.is_link else "",
    # GNU's find prints ten digits after the point.
    "T@": lambda node, search: node.modified("%s.%N0"),
    "T+": lambda node, search: node.modified("%Y-%m-%d+%H:%M:%S.%N0"),
    "TT": lambda node, search: node.modified("%H:%M:%S.%N0"),
    "TS": lambda node, search: node.modified("%S.%N0"),
}
