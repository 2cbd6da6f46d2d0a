"""dhee team check, resolve and refresh."""

import os
import re
from collections.abc import Mapping

from dhee.integrations import git
from dhee.integrations.cli.callers import REPO, stand_in_repo
from dhee.integrations.cli.team.common import (
    QUIET,
    described,
    find,
    open_log,
    path_of,
    repository,
    variant,
    warned,
)
from dhee.memory.team import files, folders
from dhee.memory.text import capture
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store import checkouts
from dhee.store.entries.log import Entry, Log
from dhee.store.errors import Invalid, UsageError
from dhee.store.text import plural, shorten, unhidden


def _versions(entry: Entry) -> str:
    from dhee.memory.team.pages import label

    told = (
        (label(n, v), "(deleted)" if v.body.deleted else shorten(v.body.content, 200))
        for n, v in enumerate(entry.variants, 1)
    )
    lines = [f"{entry.id}  {shorten(entry.heads[0].body.title, 80)}", *(f"  {who}: {text}" for who, text in told)]
    return unhidden("\n".join(lines))


def _summary(root: str, log: Log) -> Mapping[str, object]:
    conflicts = [
        {"entry_id": entry.id, "head_count": len(entry.variants), "variants": list(map(variant, entry.variants))}
        for entry in log.conflicts()
    ]
    deleted = len(log.entries) - len(log.live())
    return {
        "ok": not conflicts,
        "repo_root": root,
        "manifest": {"entry_count": len(log.live()), "tombstones": deleted, "conflicts": len(conflicts)},
        "conflicts": conflicts,
        "bad_lines": [fault._asdict() for fault in log.faults],
    }


@command(
    "team check",
    "",
    Flag("--pushed", "check the commits that the input names, as git names them to a pre-push hook"),
    REPO,
    QUIET,
    JSON,
)
def check(call: Call) -> int:
    """Exit 1 if an entry is in conflict, and name any line that cannot be read."""
    _, root = repository(stand_in_repo(call))
    log = warned(call, files.load(root))
    advice = "settle each with `dhee team resolve ID --keep N`, and commit"
    pushed = re.findall(rb"(?m)^(\S+) ([0-9a-f]{40,64}) ", call.stdin()) if "pushed" in call.arguments else []
    head = git.run(root, "rev-parse", "HEAD", check=False).strip().encode() if pushed else b""
    log = log if not pushed or any(commit == head for _, commit in pushed) else Log()
    for ref, commit in pushed if not log.conflicts() else ():
        committed = Log()
        committed.load(
            files.ENTRIES,
            os.fsencode(git.run(root, "cat-file", "blob", f"{commit.decode()}:{files.ENTRIES}", check=False)),
        )
        if committed.conflicts():
            where = f"it is settled in your work tree; commit {files.ENTRIES}"
            log, advice = committed, where if commit == head else f"check out {os.fsdecode(ref)}, {advice}"
    if conflicts := log.conflicts():
        call.warn(f"{plural(len(conflicts), 'entry', 'entries')} in conflict; {advice}")
    fine = "" if "quiet" in call.arguments else "No conflicts" if files.stamp(root) else f"{root} is not linked"
    call.report(_summary(root, log), "\n".join(map(_versions, conflicts)) or fine)
    return 1 if conflicts else 0


@command(
    "team resolve",
    "[ID]",
    Flag("--keep", "a version's number, hash or author, newest, or both", "WHICH"),
    Flag("--text", "a new text in the place of all versions", "TEXT"),
    REPO,
    JSON,
)
def resolve(call: Call) -> None:
    """Settle the conflict of one entry, or of all. The other versions stay in the log."""
    from dhee.memory.team import conflicts, log_writer

    memory, checkout, log = open_log(call)
    keep, text = call.arguments.get("keep"), call.arguments.get("text")
    open_ones = [find(memory, checkout, log, call.operands[0])] if call.operands else log.conflicts()
    if call.operands and not open_ones[0].variants[1:]:
        raise Invalid(f"{call.operands[0]} is in no conflict; `dhee team check` lists those that are")
    if open_ones and ((keep is None) == (text is None) or (text is not None and open_ones[1:])):
        call.print(
            "\n".join(map(_versions, open_ones)) * ("json" not in call.arguments),
            end="\n" * ("json" not in call.arguments),
        )
        raise UsageError(f"give either --keep with {conflicts.CHOICES}, or for one entry --text TEXT")
    bodies = [
        conflicts.chosen(entry, keep)
        if keep
        else entry.heads[0].body._replace(content=capture.required(text or "", "the text"))
        for entry in open_ones
    ]
    settled = [
        log_writer.put(memory, checkout, entry.id, body)[0] for entry, body in zip(open_ones, bodies, strict=True)
    ]
    lines = [
        f"Resolved {e.id}: {'deleted' if b.deleted else shorten(b.content, 100)}"
        for e, b in zip(settled, bodies, strict=True)
    ]
    data = {"resolved": [described(entry, path_of(memory, checkout, entry)) for entry in settled]}
    call.report(data, "\n".join([*lines, f"Commit {files.ENTRIES} to share that"]) if lines else "No conflicts")


@command("team refresh", "", REPO, QUIET, JSON)
def refresh(call: Call) -> None:
    """Read the team's entries now, if they have changed. Searches and the tree do that by themselves."""
    memory = stand_in_repo(call)
    _, root = repository(memory)
    before = checkouts.at(memory.db, root)
    mine = folders.own(memory)
    if mine is None or (before and before.stamp == files.stamp(root)):
        told = "Nothing new" if mine else f"{root} is not linked"
        call.report({"repo_root": root, "changed": False}, told * ("quiet" not in call.arguments))
        return
    log = warned(call, files.load(root))
    if conflicts := log.conflicts():
        call.warn(f"{plural(len(conflicts), 'entry', 'entries')} in conflict; `dhee team check` shows the versions")
    count = len(log.live())
    call.report(
        {"repo_root": root, "changed": True},
        f"Read {plural(count, 'entry', 'entries')}" * ("quiet" not in call.arguments),
    )
