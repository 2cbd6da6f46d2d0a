"""ls."""

import os
import stat
import time
from contextlib import suppress
from functools import cached_property

from dhee.shell.command import Call, Flag, command
from dhee.shell.files.walk import FULL_TIME, Visit, Walk
from dhee.store import paths
from dhee.store.errors import PathError, UsageError

_HALF_A_YEAR = 31_556_952 // 2
_TIME_STYLES = {"long-iso": "%Y-%m-%d %H:%M", "full-iso": FULL_TIME}


@command(
    "ls",
    "[PATH...]",
    Flag("-l", "show mode, owner, size and time"),
    Flag("-1", "one name a line (the default)"),
    Flag("-a --all", "show the names that begin with a dot"),
    Flag("-A --almost-all", "the same, without . and .."),
    Flag("-d --directory", "show folders themselves, not what they hold"),
    Flag("-R --recursive", "list the folders below too"),
    Flag("-t", "newest first"),
    Flag("-S", "largest first"),
    Flag("-r --reverse", "reverse the order"),
    Flag("--group-directories-first", "folders first"),
    Flag("-h --human-readable", "sizes such as 1.5K"),
    Flag("-F --classify", "mark folders with /, links with @ and executables with *"),
    Flag("-p", "mark folders with /"),
    Flag("-L --dereference", "show what links lead to"),
    Flag("--full-time", "as -l --time-style=full-iso"),
    Flag("--time-style", "long-iso or full-iso", "STYLE"),
    Flag("--color", "accepted; there is no colour", "[WHEN]"),
    trouble=2,
)
def ls(call: Call) -> None:
    """List folders."""
    _Lister(call).run(call.operands or ["."])


def _human(size: int) -> str:
    """Format a size as -h does: rounded up, and with one decimal if it is below 10."""
    if size < 1024:
        return str(size)
    power = 1
    while -(-size // 1024**power) >= 1024:
        power += 1
    tenths, unit = -(-size * 10 // 1024**power), " KMGTPE"[power]
    return f"{tenths / 10:.1f}{unit}" if tenths < 100 else f"{-(-tenths // 10)}{unit}"


class _Lister:
    def __init__(self, call: Call) -> None:
        arguments = call.arguments
        self._call = call
        self._walk = Walk(call)
        self._long = "l" in arguments or "full-time" in arguments
        self._dots = arguments.last_of("all", "almost-all")
        self._marks = arguments.last_of("classify", "p")
        self._order = arguments.last_of("t", "S")
        self._follow = "dereference" in arguments
        self._recursive = "recursive" in arguments
        self._size = _human if "human-readable" in arguments else str
        self._time_style = arguments.get("time-style") or ("full-iso" if "full-time" in arguments else "")
        if self._time_style and self._time_style not in _TIME_STYLES:
            raise UsageError("--time-style takes long-iso or full-iso")
        self._has_printed = False

    def run(self, operands: list[str]) -> None:
        nodes = []
        for typed in operands:
            try:
                nodes.append(self._operand(typed))
            except PathError as error:
                self._call.fail(f"cannot access '{typed}': {error.reason}")
        opens = "directory" not in self._call.arguments
        nodes = self._sorted(nodes)
        if files := [node for node in nodes if not (opens and node.entry.is_dir)]:
            self._print(files, measured=nodes)
            self._has_printed = True
        for node in nodes:
            if opens and node.entry.is_dir:
                self._folder(node, titled=self._recursive or len(operands) > 1)

    def _operand(self, typed: str) -> Visit:
        node = self._walk.start(typed, follow=self._follow)
        if not (self._long or self._marks == "classify" or "directory" in self._call.arguments):
            target = self._walk.target_or_link(node)
            node = target if target.entry.is_dir else node
        return node.named(typed)

    def _folder(self, folder: Visit, *, titled: bool) -> None:
        if titled:
            gap = "\n" if self._has_printed else ""
            self._call.print(f"{gap}{self._call.listed(folder.shown)}:")
        self._has_printed = True
        nodes = [node for node in self._walk.children(folder) if self._dots or node.entry.name[0] != "."]
        if self._follow and (self._long or self._marks or self._order or self._recursive):
            nodes = [self._followed(node) for node in nodes]
        if self._dots == "all":
            nodes += [folder.named("."), self._walk.start(paths.split(folder.path)[0]).named("..")]
        nodes = self._sorted(nodes)
        if self._long:
            used = sum(node.entry.blocks for node in nodes) * 512
            self._call.print(f"total {_human(used) if self._size is _human else -(-used // 1024)}")
        self._print(nodes, measured=nodes)
        for node in nodes if self._recursive else ():
            if not node.entry.is_dir or node.entry.name in (".", ".."):
                continue
            if node.loops:
                self._call.fail(f"{node.shown}: not listing already-listed directory")
            else:
                self._folder(node, titled=True)

    def _followed(self, node: Visit) -> Visit:
        try:
            return self._walk.target(node)
        except PathError as error:
            self._call.warn(f"cannot access '{node.shown}': {error.reason}")
            self._call.status = self._call.status or 1
            return node._replace(entry=node.entry._replace(size=0, mtime=0))

    def _sorted(self, nodes: list[Visit]) -> list[Visit]:
        nodes = sorted(nodes, key=lambda node: node.entry.name)
        if self._order:
            nodes.sort(key=lambda node: -(node.entry.mtime if self._order == "t" else node.entry.size))
        if "reverse" in self._call.arguments:
            nodes.reverse()
        if "group-directories-first" in self._call.arguments:
            nodes.sort(key=lambda node: not self._walk.target_or_link(node).entry.is_dir)
        return nodes

    def _print(self, nodes: list[Visit], measured: list[Visit]) -> None:
        """Print the nodes. With -l, the column of sizes is wide enough for all of `measured`."""
        if self._long:
            width = max((len(self._size(node.entry.size)) for node in measured), default=0)
            rows = [self._row(node, width) for node in nodes]
        else:
            rows = [node.entry.name + self._mark(node) for node in nodes]
        self._call.print("".join(f"{self._call.listed(row)}\n" for row in rows), end="")

    def _row(self, node: Visit, width: int) -> str:
        entry, (user, group) = node.entry, self._owner
        when = self._time(node)
        if entry.is_link and self._follow:  # -L could not follow this link.
            unknown = f"{'?':{len(user)}} {'?':{len(group)}} {'?':>{width}} {'?':>{len(when)}}"
            return f"l????????? ? {unknown} {entry.name}"
        row = f"{stat.filemode(entry.mode)} 1 {user} {group} {self._size(entry.size):>{width}} {when} {entry.name}"
        if not entry.is_link:
            return row + self._mark(node)
        target = self._walk.target_or_link(node) if self._marks == "classify" else node
        return f"{row} -> {self._call.tree.readlink(node.path)}{'' if target is node else self._mark(target)}"

    def _mark(self, node: Visit) -> str:
        return node.mark if self._marks == "classify" or (self._marks and node.entry.is_dir) else ""

    def _time(self, node: Visit) -> str:
        is_recent = 0 <= time.time() - node.entry.mtime // 10**9 < _HALF_A_YEAR
        return node.modified(_TIME_STYLES.get(self._time_style, "%b %e %H:%M" if is_recent else "%b %e  %Y"))

    @cached_property
    def _owner(self) -> tuple[str, str]:
        import grp
        import pwd

        user, group = str(os.getuid()), str(os.getgid())
        with suppress(KeyError):
            user = pwd.getpwuid(os.getuid()).pw_name
        with suppress(KeyError):
            group = grp.getgrgid(os.getgid()).gr_name
        return user, group
