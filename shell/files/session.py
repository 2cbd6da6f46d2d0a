"""cd, pwd, true and false."""

import errno
import os

from dhee.shell.command import Call, Flag, command
from dhee.store.errors import Invalid, PathError
from dhee.vfs import lookup

_LINKS = (Flag("-L", "keep links in the path (the default)"), Flag("-P", "resolve links"))


@command("cd", "[FOLDER]", *_LINKS)
def cd(call: Call) -> None:
    """Change the working directory; to the root if none is given."""
    if len(call.operands) > 1:
        raise Invalid("too many arguments")
    shell, typed = call.shell, call.operands[0] if call.operands else "/"
    path = lookup.in_tree(call.tree, shell.previous_cwd if typed == "-" else typed or ".")
    physical, entry = call.existing(path)
    if call.arguments.last_of("L", "P") != "P":
        path = "/" + os.path.normpath(os.path.join(shell.cwd, path)).lstrip("/")
        entry = call.existing(path)[1]
    else:
        path = physical
    if not entry.is_dir:
        raise PathError(errno.ENOTDIR, typed)
    shell.previous_cwd, shell.cwd = shell.cwd, path
    if typed == "-":
        call.print(path)


@command("pwd", "", *_LINKS)
def pwd(call: Call) -> None:
    """Print the working directory."""
    call.print(call.existing(".")[0] if call.arguments.last_of("L", "P") == "P" else call.shell.cwd)


@command("true", "", parsing="none")
def true(call: Call) -> int:
    """Succeed."""
    return 0


@command("false", "", parsing="none")
def false(call: Call) -> int:
    """Fail."""
    return 1
