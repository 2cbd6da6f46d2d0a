"""mkdir, mv, cp and rm. Each operand is one transaction, so one that fails changes nothing."""

import errno
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dhee.memory.core.routes import DirEntry
from dhee.shell.call import NULL
from dhee.shell.command import Call, Flag, command
from dhee.shell.files.walk import Visit, Walk, last_name
from dhee.store import paths
from dhee.store.errors import DheeError, Invalid, PathError
from dhee.vfs.lookup import in_tree

_VERBOSE = Flag("-v --verbose", "say what is done")
_PLACING = (
    Flag("-f --force", "replace what is there (the default)"),
    Flag("-n --no-clobber", "replace nothing"),
    Flag("-t --target-directory", "put every SOURCE into FOLDER", "FOLDER"),
    Flag("-T --no-target-directory", "treat TARGET as the new name, even if it is a folder"),
    _VERBOSE,
)


def _operands(call: Call) -> list[str]:
    if not call.operands:
        raise Invalid("missing operand")
    return call.operands


@contextmanager
def _reported(call: Call) -> Iterator[None]:
    """Report an error about one operand, so that the command goes on with the next."""
    try:
        yield
    except DheeError as error:
        call.fail(error)


@command("mkdir", "FOLDER...", Flag("-p --parents", "make the folders above too; no error if it exists"), _VERBOSE)
def mkdir(call: Call) -> None:
    """Make folders."""
    for typed in _operands(call):
        with _reported(call), call.editor.attempt(typed), call.memory.change("mkdir"):
            _make(call, typed)


def _make(call: Call, typed: str) -> None:
    parents = "parents" in call.arguments
    whole = in_tree(call.tree, typed)
    steps = [whole[:end] for end in range(1, len(whole)) if whole[end] == "/" and whole[end - 1] != "/"]
    for step in (*steps, whole) if parents else (whole,):
        path, entry = call.resolve(step.rstrip("/") or step, follow=parents)
        if not (parents and entry and entry.is_dir):
            call.editor.mkdir(path)
            if "verbose" in call.arguments:
                call.print(f"mkdir: created directory '{step}'")


@command(
    "rm",
    "PATH...",
    Flag("-r -R --recursive", "remove folders with what they hold"),
    Flag("-f --force", "ignore what is not there"),
    Flag("-d --dir", "remove empty folders"),
    _VERBOSE,
)
def rm(call: Call) -> None:
    """Remove files and folders. `undo` brings them back."""
    force, recursive = "force" in call.arguments, "recursive" in call.arguments
    step = None
    for typed in call.operands if force else _operands(call):
        try:
            path, entry = call.existing(typed, follow=False)
            if entry.is_dir and not recursive and "dir" not in call.arguments:
                raise PathError(errno.EISDIR, typed, "Is a directory; use rm -r")
            if last_name(typed) in (".", ".."):
                raise PathError(errno.EINVAL, typed, "refusing to remove '.' or '..'")
            told = list(_removals(Walk(call), Visit(typed, path, entry))) if "verbose" in call.arguments else []
            step = call.editor.remove(path, recursive=recursive, step=step)
            call.print("".join(told), end="")
        except DheeError as error:
            if not (force and error.errno in (errno.ENOENT, errno.ENOTDIR)):
                call.fail(error)


def _removals(walk: Walk, node: Visit) -> Iterator[str]:
    for child in walk.children(node) if node.entry.is_dir else ():
        yield from _removals(walk, child)
    yield f"removed {'directory ' if node.entry.is_dir else ''}'{node.shown}'\n"


def _pairs(call: Call) -> list[tuple[str, str]]:
    """Pair each source with its target. Both are paths as the user would type them."""
    sources, folder = _operands(call), call.arguments.get("target-directory")
    if folder is None:
        *sources, folder = sources
        if not sources:
            raise Invalid(f"missing destination after '{folder}'")
        if len(sources) == 1 and ("no-target-directory" in call.arguments or not _is_folder(call, folder)):
            return [(sources[0], folder)]
    if not _is_folder(call, folder) or "no-target-directory" in call.arguments:
        raise PathError(errno.ENOTDIR, folder)
    return [(source, paths.join(folder, last_name(source) or ".")) for source in sources]


def _is_folder(call: Call, typed: str) -> bool:
    try:
        return call.existing(typed)[1].is_dir
    except PathError:
        return False


def _require_different(call: Call, source: str, target: str, old: str, new: str) -> None:
    """Refuse to put a file in its own place, or a link in the place of the file that it leads to."""
    reached = old
    with suppress(PathError):
        reached = call.resolve(old)[0]
    if new in (old, reached):
        raise Invalid(f"'{source}' and '{target}' are the same file")


@command("mv", "SOURCE... TARGET", *_PLACING)
def mv(call: Call) -> None:
    """Move or rename. Between the folders of /learnings, it promotes, rejects or archives."""
    for source, target in _pairs(call):
        with _reported(call):
            old, entry = call.existing(source, follow=False)
            new, there = call.resolve(target, follow=False)
            if there and call.arguments.last_of("force", "no-clobber") == "no-clobber":
                continue
            _require_different(call, source, target, old, new)
            if source.endswith("/") and call.existing(source.rstrip("/") or "/", follow=False)[1].is_link:
                raise PathError(errno.ENOTDIR, source)
            if last_name(source) in (".", ".."):
                raise PathError(errno.EBUSY, source)
            if target.endswith("/") and not entry.is_dir:
                raise PathError(errno.ENOTDIR, target)
            call.editor.rename(old, new)
            if "verbose" in call.arguments:
                call.print(f"renamed '{source}' -> '{target}'")


@command(
    "cp",
    "SOURCE... TARGET",
    Flag("-r -R --recursive", "copy folders"),
    Flag("-a --archive", "as -rp"),
    Flag("-p", "keep modes and times"),
    Flag("-L --dereference", "copy what links lead to"),
    *_PLACING,
)
def cp(call: Call) -> None:
    """Copy files and folders."""
    recursive = "recursive" in call.arguments or "archive" in call.arguments
    for source, target in _pairs(call):
        with _reported(call):
            if target == NULL:
                call.read(source)
                continue
            if source == NULL:
                new, there = call.resolve(target)
                if not (there and "no-clobber" in call.arguments):
                    call.editor.write(new, b"")
                continue
            old, entry = call.existing(source, follow=not recursive or "dereference" in call.arguments)
            if not entry.is_dir:
                _copy(call, source, old, entry, target)
                continue
            if not recursive:
                raise Invalid(f"-r not specified; omitting directory '{source}'")
            new = call.resolve(target)[0]
            if paths.within(new, old):
                raise Invalid(f"cannot copy a directory, '{source}', into itself, '{target}'")
            with call.editor.attempt(new), call.memory.change("cp"):
                _copy(call, source, old, entry, target)


def _copy(call: Call, source: str, old: str, entry: DirEntry, target: str) -> None:
    new, there = call.resolve(target, follow=not entry.is_link)
    if there and not entry.is_dir and "no-clobber" in call.arguments:
        return
    _require_different(call, source, target, old, new)
    if (there and there.is_dir != entry.is_dir) or (target.endswith("/") and not entry.is_dir):
        raise PathError(errno.EISDIR if there and there.is_dir else errno.ENOTDIR, target)
    if entry.is_link:
        leads_to = call.tree.readlink(old).encode(errors="surrogateescape")
        with call.editor.attempt(new), call.memory.change("cp"):
            if there:
                call.editor.remove(new)
            call.editor.symlink(new, leads_to)
    elif not entry.is_dir:
        keep = "p" in call.arguments or "archive" in call.arguments
        mode = entry.mode | stat.S_IWUSR if keep or not there else None
        call.editor.write(new, call.tree.read(old), mode=mode, mtime=entry.mtime if keep else None)
    elif not there:
        call.editor.mkdir(new)
    if "verbose" in call.arguments and not (there and entry.is_dir):
        call.print(f"'{source}' -> '{target}'")
    for child in call.tree.entries(old) if entry.is_dir else ():
        path, found = paths.join(old, child.name), child
        if child.is_link and "dereference" in call.arguments:
            path, found = call.existing(path)
        _copy(call, paths.join(source, child.name), path, found, paths.join(target, child.name))
