"""Linking a repository, which creates its `.dhee/`, and unlinking it."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime

from dhee.integrations import git, programs
from dhee.memory.team import files
from dhee.store.entries import versions
from dhee.store.errors import Invalid, PathError

_ATTRIBUTES = f"{files.FOLDER}/.gitattributes"
_UNION = b"entries.jsonl merge=union\n"
_CONFIG, _MANIFEST = f"{files.FOLDER}/config.json", f"{files.FOLDER}/context/manifest.json"


def link(root: str, now: float) -> list[str]:
    """Create what is missing in `.dhee/`, and return the files that were made or added to."""
    if root == os.path.realpath(os.path.expanduser("~")):
        raise Invalid("your home folder cannot be linked, since ~/.dhee is another program's; use `dhee sync`")
    # The id and the date come from the first commit, so two people who link at the same time write the same bytes.
    first = git.run(root, "log", "--max-parents=0", "--format=%ct %H", check=False).split()[-2:]
    born = int(first[0]) if first else now
    repo_id = f"{born * 1000:012x}-{first[1][:12]}" if first else versions.new_id(now)
    identity: dict[str, object] = {"schema_version": 1, "repo_id": repo_id}
    wanted = {
        _ATTRIBUTES: _UNION,
        _CONFIG: _json(identity | {"linked_at": versions.stamp(datetime.fromtimestamp(born, UTC))}),
        _MANIFEST: _json(identity),
        files.ENTRIES: b"",
    }
    made = []
    for name, data in wanted.items():
        with suppress(FileExistsError), files.opened(root, name, os.O_WRONLY | os.O_CREAT | os.O_EXCL) as descriptor:
            os.write(descriptor, data)
            made.append(name)
    with files.opened(root, files.ENTRIES), files.opened(root, _ATTRIBUTES, os.O_RDWR | os.O_APPEND) as descriptor:
        if b"merge=union" not in os.pread(descriptor, 1 << 20, 0):
            os.write(descriptor, b"\n" + _UNION)
            made.append(_ATTRIBUTES)
    git.run(root, "config", "--replace-all", "dhee.team", "true")
    git.run(root, "config", "dhee.program", programs.path("dhee"))
    return made


def _json(fields: dict[str, object]) -> bytes:
    return json.dumps(fields, indent=2, sort_keys=True).encode()


def unlink(root: str) -> bool:
    """Remove `.dhee/`. If it is committed or holds anything, return True: it stays, and this clone ignores it."""
    for key in ("dhee.program", "dhee.team"):
        git.run(root, "config", "--unset-all", key, check=False)
    log = files.load(root)
    if log.entries or log.faults or git.run(root, "ls-files", "--", files.FOLDER):
        git.run(root, "config", "dhee.team", "false")
        return True
    for name in (_ATTRIBUTES, _CONFIG, _MANIFEST, files.ENTRIES):
        with suppress(FileNotFoundError, PathError), files.opened(root, name):
            os.unlink(os.path.join(root, name))
    for folder in (f"{files.FOLDER}/context", files.FOLDER):
        with suppress(OSError):
            os.rmdir(os.path.join(root, folder))
    return False
