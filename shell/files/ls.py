"""ls."""

import os
import stat
import time
from functools import cached_property

from dhee.shell.command import Call, Flag, command
from dhee.shell.files.walk import Visit, Walk
from dhee.store import paths
from dhee.store.errors import PathError, UsageError

_HALF_A_YEAR = 31_556_952 // 2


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


def full_time(nanoseconds: int) -> str:
    seconds, fraction = divmod(nanoseconds, 10**9)
    return time.strftime(f"%Y-%m-%d %H:%M:%S.{fraction:09} %z", time.localtime(seconds))


def _human(size: int) -> str:
    """Rounded up, with one decimal below 10."""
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
        self._time_style = arguments.get("time-style") or ("full-iso" * ("full-time" in arguments))
        if self._time_style not in ("", "long-iso", "full-iso"):
            raise UsageError("--time-style takes long-iso or full-iso")
        self._now = time.time()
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
        return _named(node, typed)

    def _folder(self, folder: Visit, *, titled: bool) -> None:
        if titled:
            self._call.print("\n" * self._has_printed + f"{self._call.listed(folder.shown)}:")
        self._has_printed = True
        nodes = [node for node in self._walk.children(folder) if self._dots or node.entry.name[0] != "."]
        if self._follow and (self._long or self._marks or self._order or self._recursive):
            nodes = [self._followed(node) for node in nodes]
        if self._dots == "all":
            nodes += [_named(folder, "."), _named(self._walk.start(paths.split(folder.path)[0]), "..")]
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
        if not self._long:
            self._call.print(
                "".join(f"{self._call.listed(node.entry.name)}{self._mark(node)}\n" for node in nodes), end=""
            )
            return
        width = max((len(self._size(node.entry.size)) for node in measured), default=0)
        for node in nodes:
            self._call.print(self._call.listed(self._row(node, width)))

    def _row(self, node: Visit, width: int) -> str:
        entry, (user, group) = node.entry, self._owner
        when = self._time(entry.mtime)
        if entry.is_link and self._follow:  # It leads nowhere.
            unknown = f"{'?':{len(user)}} {'?':{len(group)}} {'?':>{width}} {'?':>{len(when)}}"
            return f"l????????? ? {unknown} {entry.name}"
        row = f"{stat.filemode(entry.mode)} 1 {user} {group} {self._size(entry.size):>{width}} {when} {entry.name}"
        if not entry.is_link:
            return row + self._mark(node)
        target = self._walk.target_or_link(node) if self._marks == "classify" else node
        return f"{row} -> {self._call.tree.readlink(node.path)}{'' if target is node else self._mark(target)}"

    def _mark(self, node: Visit) -> str:
        if self._marks and node.entry.is_dir:
            return "/"
        if self._marks != "classify":
            return ""
        return "@" if node.entry.is_link else "*" * bool(node.entry.mode & 0o111)

    def _time(self, nanoseconds: int) -> str:
        if self._time_style:
            return full_time(nanoseconds)[: 16 if self._time_style == "long-iso" else None]
        seconds = nanoseconds // 10**9
        recent = self._now - _HALF_A_YEAR < seconds <= time.time()
        return time.strftime("%b %e %H:%M" if recent else "%b %e  %Y", time.localtime(seconds))

    @cached_property
    def _owner(self) -> tuple[str, str]:
        import grp
        import pwd
        from contextlib import suppress

        user, group = str(os.getuid()), str(os.getgid())
        with suppress(KeyError):
            user = pwd.getpwuid(os.getuid()).pw_name
        with suppress(KeyError):
            group = grp.getgrgid(os.getgid()).gr_name
        return user, group


def _named(node: Visit, name: str) -> Visit:
    return node._replace(entry=node.entry._replace(name=name))
