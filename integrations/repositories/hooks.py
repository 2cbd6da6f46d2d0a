"""Git's hooks. They may be committed or shared, so they name no path of this machine, and pass if Dhee is missing."""

import os
import re
from contextlib import suppress

from dhee.integrations import git
from dhee.memory.team.files import ENTRIES
from dhee.store.errors import Invalid
from dhee.store.host_files import read, replace

_REFRESH = '"$dhee" team refresh --quiet </dev/null || true'
_ACTIONS = {
    **dict.fromkeys(("post-merge", "post-checkout", "post-rewrite"), _REFRESH),
    # What git says is being pushed is read here, and then put back for the user's own hook.
    "pre-push": """dhee_refs=$(cat)
    echo "$dhee_refs" | "$dhee" team check --pushed --quiet || [ $? -ne 1 ] || exit 1
    [ -z "$dhee_refs" ] || exec <<DHEE_END
$dhee_refs
DHEE_END""",
}
_START, _END = b"# dhee: start", b"# dhee: end"
_BLOCK = re.compile(rb"(?ms)^# dhee: start.*?^# dhee: end\n")
_WHOLE = b"#!/bin/sh\n# dhee-managed\n"  # the start of a hook that is all ours; the original Dhee uses it too
_CHAIN = b'[ ! -x "$0.user" ] || exec "$0.user" "$@"\n'
_USERS = "dhee-users"  # a file in a shared folder of hooks, which lists the linked repositories that use it


def _block(action: str) -> bytes:
    script = f""" (`dhee unlink` removes this)
if [ -f {ENTRIES} ] && dhee=$(command -v dhee || git config dhee.program) && [ -x "$dhee" ]; then
    {action}
fi
"""
    return _START + script.encode() + _END + b"\n"


def _folder(root: str) -> str:
    return os.path.normpath(os.path.join(root, git.run(root, "rev-parse", "--git-path", "hooks").strip()))


def install(root: str, common: str) -> str | None:
    """Install the hooks and return their folder, or None if `core.hooksPath` turns hooks off."""
    folder = _folder(root)
    if os.path.exists(folder) and not os.path.isdir(folder):
        return None
    for name, action in _ACTIONS.items():
        path = os.path.join(folder, name)
        if os.path.islink(path) and _START in read(path):
            continue
        _take_out(path)
        old = read(path)
        shebang = re.match(rb"#!(?:\S*/env +|\S*/)(?:ba|da|z)?sh\b[^\r\n]*\n", old)
        # A shell script gets a few lines and keeps its name, by which hook managers know what to run.
        if shebang and os.access(path, os.X_OK) and not os.path.islink(path):
            replace(path, shebang[0] + _block(action) + old[shebang.end() :])
            continue
        if os.path.lexists(path):
            if os.path.lexists(f"{path}.user"):
                raise Invalid(f"{path} cannot be kept as {name}.user, which exists; merge the two, and link again")
            os.rename(path, f"{path}.user")
        replace(path, _WHOLE + _block(action) + _CHAIN, 0o755)
    _note_user(folder, root, common, uses=True)
    return folder


def remove(root: str, common: str) -> None:
    folder = _folder(root)
    if not os.path.isdir(folder) or _note_user(folder, root, common, uses=False):
        return
    for name in _ACTIONS:
        _take_out(os.path.join(folder, name))


def _take_out(path: str) -> None:
    """Remove our lines from a hook. The user's own hook is put back, and lines that they added to ours are kept."""
    text = b"" if os.path.islink(path) else read(path)  # A link may lead to a file that the team tracks.
    rest = _BLOCK.sub(b"", text)
    if rest == _WHOLE + _CHAIN:
        os.unlink(path)
    elif _START in text:
        rest = rest if os.path.lexists(f"{path}.user") else rest.replace(_CHAIN, b"")
        replace(path, rest.replace(_WHOLE, b"#!/bin/sh\n"))
        return
    elif b"# dhee-managed" in text[:200]:  # The original Dhee wrote it, and it may hold a user's lines too.
        os.rename(path, f"{path}.original")
    else:
        return
    with suppress(FileNotFoundError):
        os.rename(f"{path}.user", path)


def _note_user(folder: str, root: str, common: str, *, uses: bool) -> bool:
    """Record whether this repository uses the hooks in `folder`. Returns whether any repository still does."""
    if folder.startswith((f"{root}/", f"{common}/")):
        return uses
    path = os.path.join(folder, _USERS)
    users = {user for user in read(path).splitlines() if os.path.isdir(user)} - {os.fsencode(common)}
    users |= {os.fsencode(common)} if uses else set()
    if users:
        replace(path, b"\n".join(sorted(users)) + b"\n")
    elif os.path.exists(path):
        os.unlink(path)
    return bool(users)
