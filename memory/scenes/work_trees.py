"""What git says of a checkout: its uncommitted files, its recent commits, and whether a branch has been merged."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from dhee.memory.core import Memory
from dhee.memory.core.projects import Checkout
from dhee.memory.text import capture
from dhee.store.text import shorten, valid

MAIN_BRANCHES = ("main", "master", "trunk", "develop")
_MOST_COMMITS = 50


class Commit(NamedTuple):
    id: str  # abbreviated
    at: float
    subject: str
    files: list[str]
    reverts: str  # the id of the commit that it takes back, if it does


class WorkTree(NamedTuple):
    uncommitted: dict[str, float]  # each with the time at which it last changed; 0 if it has been removed
    commits: list[Commit]  # oldest first


def look(memory: Memory, checkout: Checkout | None, since: float) -> WorkTree | None:
    """None if there is no checkout, or git did not answer in time. Ask it before taking the write lock."""
    if not (checkout and checkout.root):
        return None
    status = _git(memory, checkout.root, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
    if status is None:
        return None
    uncommitted = dict.fromkeys((valid(entry[3:]) for entry in status.split("\0")[:5000] if entry), 0.0)
    for file in uncommitted:
        with suppress(OSError):
            uncommitted[file] = os.lstat(os.path.join(checkout.root, file)).st_ctime  # A rename changes it too.
    recent = (f"--since=@{int(since) - 1}", f"--max-count={_MOST_COMMITS}", "--no-merges", "--reverse")
    form = ("--format=%x01%H%x02%ct%x02%s%x02%b%x02", "--name-only", "--no-renames", "--no-show-signature", "-z")
    listed = _git(memory, checkout.root, "log", *recent, *form) or ""
    records = (record.split("\x02") for record in valid(listed).split("\x01"))
    return WorkTree(uncommitted, [_commit(*record) for record in records if len(record) == 5])


def _commit(whole_id: str, at: str, subject: str, body: str, files: str) -> Commit:
    reverted = re.search(r"reverts commit ([0-9a-f]{7})", body)
    names = [name for name in files.lstrip("\0\n").split("\0") if name]
    return Commit(whole_id[:7], float(at), shorten(capture.clean(subject), 120), names, reverted[1] if reverted else "")


def merged_into(memory: Memory, root: str, commit: str, subject: str) -> str:
    """The main branch that has this commit, or a squashed or rebased copy of it. Empty if none has."""
    mains = [f"refs/{place}/{name}" for place in ("heads", "remotes/origin") for name in MAIN_BRANCHES]
    names = ("for-each-ref", "--format=%(refname:short)")
    if holding := _git(memory, root, *names, f"--contains={commit}", *mains):
        return holding.split()[0]
    # A short subject such as "wip" may be anyone's.
    for main in (_git(memory, root, *names, *mains) or "").split() if len(subject) > 15 else ():
        if _git(
            memory, root, "log", "-1", "--format=%h", "--fixed-strings", f"--grep={subject}", f"{commit}..{main}", "--"
        ):
            return main
    return ""


def _git(memory: Memory, root: str, *words: str) -> str | None:
    return memory.outside.git(root, words, 0.4 if memory.caller.door.is_hurried else 20.0)
