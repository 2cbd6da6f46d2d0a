"""tree."""

from dhee.shell.command import Call, Flag, command
from dhee.shell.files.escapes import escaped
from dhee.shell.files.walk import Visit, Walk
from dhee.shell.syntax import globs
from dhee.store.errors import Invalid, PathError


@command(
    "tree",
    "[FOLDER...]",
    Flag("-L", "descend at most N levels", "N"),
    Flag("-a", "show the names that begin with a dot"),
    Flag("-d", "show only folders"),
    Flag("-f", "show whole paths"),
    Flag("-F", "mark folders with / and executables with *"),
    Flag("-i", "draw no lines"),
    Flag("-N", "print names as they are, with no escapes"),
    Flag("-I", "leave out the names that fit; | separates globs", "GLOB"),
    Flag("--dirsfirst", "folders first"),
    Flag("--noreport", "print no counts at the end"),
)
def tree(call: Call) -> None:
    """Draw folders with all that they hold."""
    drawing = _Drawing(call)
    for typed in call.operands or ["."]:
        drawing.draw(typed)
    if "noreport" not in call.arguments:
        folders = f"{drawing.folders} director{'y' if drawing.folders == 1 else 'ies'}"
        files = f", {drawing.files} file{'' if drawing.files == 1 else 's'}"
        call.print(f"\n{folders}{'' if 'd' in call.arguments else files}")


class _Drawing:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._walk = Walk(call)
        self._given = {key for key, _ in call.arguments.given}
        self._levels = call.arguments.number("L")
        if self._levels is not None and self._levels < 1:
            raise Invalid("-L takes a number above 0")
        self._ignored = [globs.matcher(glob) for text in call.arguments.every("I") for glob in text.split("|")]
        self.folders = self.files = 0

    def draw(self, typed: str) -> None:
        shown = (typed.rstrip("/") or typed[:1]) if "f" in self._given else typed
        try:
            node = self._walk.start(typed, follow=False)._replace(shown=shown)
        except PathError as error:
            self._call.print(f"{self._escaped(shown)}  [error opening dir]")
            self._call.warn(error)
            self._call.status = 2
            return
        target = self._walk.target_or_link(node)
        if not target.entry.is_dir:
            self._call.print(f"{self._escaped(shown)}{self._mark(node)}  [error opening dir]")
            self.files += 1
            return
        self._call.print(self._escaped(shown) + self._mark(node))
        if self._below(target, ""):  # tree counts the top folder only if it holds something.
            self.folders += 1

    def _below(self, folder: Visit, indent: str) -> int:
        """Draw everything below the folder. Returns how many of its direct children were drawn."""
        children = [
            (node, self._walk.target_or_link(node))
            for node in self._walk.children(folder)
            if ("a" in self._given or node.entry.name[0] != ".")
            and not any(fits(node.entry.name) for fits in self._ignored)
        ]
        if "d" in self._given:
            children = [pair for pair in children if pair[1].entry.is_dir]
        if "dirsfirst" in self._given:
            children.sort(key=lambda pair: not pair[1].entry.is_dir)
        for node, target in children:
            is_last = node is children[-1][0]
            lines = "" if "i" in self._given else indent + ("`-- " if is_last else "|-- ")
            name = self._escaped(node.shown if "f" in self._given else node.entry.name)
            if node.entry.is_link:
                name += f" -> {self._escaped(self._call.tree.readlink(node.path))}"
            self._call.print(lines + name + ("" if target.entry.is_link else self._mark(target)))
            self.folders += target.entry.is_dir
            self.files += not target.entry.is_dir
            if node.entry.is_dir and len(node.above) != self._levels:
                self._below(node, indent + ("    " if is_last else "|   "))
        return len(children)

    def _mark(self, node: Visit) -> str:
        return node.mark if "F" in self._given and not (node.entry.is_dir and "d" in self._given) else ""

    def _escaped(self, name: str) -> str:
        return name if "N" in self._given else escaped(name, rb"[^!-\[\]-~]")
