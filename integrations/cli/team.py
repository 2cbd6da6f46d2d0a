"""dhee link, unlink and team."""

import os
import re
from collections.abc import Mapping

from dhee.integrations import git
from dhee.integrations.access import locate, working_folder
from dhee.memory.core import Memory
from dhee.memory.projects import Checkout
from dhee.memory.team import files, folders
from dhee.memory.text import capture
from dhee.shell.arguments import Flag
from dhee.shell.call import Call
from dhee.shell.command import JSON, command
from dhee.store import checkouts, paths
from dhee.store.checkouts import Mirrored
from dhee.store.entries.log import Entry, Log
from dhee.store.entries.versions import Body, Version, stamp
from dhee.store.errors import Invalid, NotFound, UsageError
from dhee.store.text import plural, shorten

_REPO = Flag("--repo", "a folder in the repository, if not this one", "REPO")
_QUIET = Flag("-q --quiet", "say nothing unless there is a conflict")
_NAMED = 20


def _memory(call: Call, folder: str | None = None) -> Memory:
    folder = folder or call.arguments.get("repo")
    return call.memory.standing_in(locate(call.memory.home, working_folder(folder))) if folder else call.memory


def _repository(memory: Memory) -> tuple[Checkout, str]:
    if memory.checkout is None or memory.checkout.root is None:
        raise Invalid("this is no git repository; run this in one, or name one")
    return memory.checkout, memory.checkout.root


def _open(call: Call) -> tuple[Memory, Mirrored, Log]:
    from dhee.memory.team import publishing

    memory = _memory(call)
    checkout = publishing.linked(memory)
    return memory, checkout, _warned(call, files.load(checkout.root))


def _warned(call: Call, log: Log) -> Log:
    if "quiet" not in call.arguments:
        for fault in log.faults[:_NAMED]:
            call.warn(fault)
        call.warn(f"and {plural(len(log.faults) - _NAMED, 'more bad line')}" * (len(log.faults) > _NAMED))
    return log


def _path(memory: Memory, checkout: Mirrored, entry: Entry) -> str | None:
    document = memory.documents.by_origin(folders.origin(checkout, entry.id), checkout.project)
    return document.path if document and document.live else None


def _find(memory: Memory, checkout: Mirrored, log: Log, subject: str) -> Entry:
    """By its id or the start of that, its file's name or path, or its title."""
    if subject in log.entries:
        return log.entries[subject]
    file = paths.split(subject)[1].removesuffix(".md") + ".md"
    document = memory.documents.at(paths.join(folders.folder_of(memory, checkout), file))
    if document and document.attributes.get("entry") in log.entries:
        return log.entries[document.attributes["entry"]]
    found = [
        entry
        for entry in log.entries.values()
        if (len(subject) >= 6 and entry.id.startswith(subject))
        or (entry.heads[0].body.title.casefold() == subject.casefold() and not entry.heads[0].body.deleted)
    ]
    if len(found) != 1:
        raise NotFound(
            subject, f"{'several entries are' if found else 'no entry is'} so named; `dhee team list` gives their ids"
        )
    return found[0]


def _variant(version: Version) -> dict[str, object]:
    body = version.body
    return {
        "title": body.title,
        "kind": body.kind,
        "content": body.content,
        "deleted": body.deleted,
        "author": version.author,
        "created_by": version.fields.get("created_by"),
        "created_at": version.fields.get("created_at"),
        "updated_at": stamp(version.at),
        "hash": version.content_hash,
    }


def described(entry: Entry, path: str | None) -> dict[str, object]:
    variants = [_variant(version) for version in entry.variants]
    conflict = {"conflict": True, "variants": variants} if variants[1:] else {"conflict": False}
    return {"id": entry.id, "path": path, **variants[0], **conflict}


def _versions(entry: Entry) -> str:
    from dhee.memory.team.pages import label

    told = (
        (label(n, v), "(deleted)" if v.body.deleted else shorten(v.body.content, 200))
        for n, v in enumerate(entry.variants, 1)
    )
    return f"{entry.id}  {shorten(entry.heads[0].body.title, 80)}\n" + "\n".join(
        f"  {who}: {text}" for who, text in told
    )


@command("link", "[REPO]", JSON)
def link(call: Call) -> None:
    """Share context through this repository: make .dhee/, and add git hooks that run before your own."""
    from dhee.integrations.sharing import hooks, linking

    folder = next(iter(call.operands), None)
    checkout, root = _repository(_memory(call, folder))
    made = linking.link(root, call.memory.clock())
    hooked = hooks.install(root, checkout.folder or root)
    folders.own(_memory(call, root))
    log = _warned(call, files.load(root))
    if git.is_ignored(files.ENTRIES, root):
        call.warn(f"git ignores {files.ENTRIES}, so nothing will reach the team; take it out of .gitignore")
    call.warn("core.hooksPath turns hooks off, so no push is checked for conflicts" * (hooked is None))
    count = sum(not entry.heads[0].body.deleted for entry in log.entries.values())
    then = f"commit {files.FOLDER}/ to share it" if made else f"it has {plural(count, 'entry', 'entries')}"
    call.report({"repo_root": root, "created": made, "hooks": hooked, "entries": count}, f"Linked {root}; {then}")


@command("unlink", "[REPO]", Flag("--keep-hooks", "leave the git hooks in place"), JSON)
def unlink(call: Call) -> None:
    """Take the hooks out, and stop reading this clone's entries. What the team has shared stays in .dhee/."""
    from dhee.integrations.sharing import hooks, linking
    from dhee.memory.team import mirror

    memory = _memory(call, next(iter(call.operands), None))
    checkout, root = _repository(memory)
    if "keep-hooks" not in call.arguments:
        hooks.remove(root, checkout.folder or root)
    stays = linking.unlink(root)
    if known := checkouts.at(memory.db, root):
        mirror.drop(memory, known)
    kept = f"; {files.FOLDER}/ stays for the team, and `git rm -r {files.FOLDER}` removes it for all" * stays
    call.report({"repo_root": root, "kept": stays}, f"Unlinked {root}{kept}")


@command(
    "team add",
    "TEXT",
    Flag("--title", "its heading, and the source of its file's name", "TITLE"),
    Flag("--kind", "any word, such as decision or convention", "KIND"),
    _REPO,
    JSON,
    parsing="prose",
)
def add(call: Call) -> None:
    """Add an entry to the team's context, and print its path. Commit .dhee/ to share it."""
    from dhee.memory.team import publishing
    from dhee.memory.text import markdown

    text = capture.required(call.text("TEXT"), "the entry")
    memory, checkout, _ = _open(call)
    title, kind = (" ".join((call.arguments.get(flag) or "").split()) for flag in ("title", "kind"))
    body = Body(
        kind or publishing.DEFAULT_KIND, title or markdown.title(publishing.outgoing(text, checkout.root)), text, {}
    )
    entry, document = publishing.put(memory, checkout, None, body)
    call.report(described(entry, document and document.path), document.path if document else entry.id)


@command("team list", "", _REPO, JSON)
def list_(call: Call) -> None:
    """List the team's entries, newest first."""
    memory, checkout, log = _open(call)
    live = sorted(
        (e for e in log.entries.values() if not e.heads[0].body.deleted), key=lambda e: e.heads[0].at, reverse=True
    )
    listed = [described(entry, _path(memory, checkout, entry)) for entry in live]
    lines = [
        f"{told['id']}  {shorten(str(told['kind']), 12):12}  {shorten(str(told['title']), 80)}  ({told['author']})"
        + "  CONFLICT" * bool(told["conflict"])
        for told in listed
    ]
    data = {"entries": listed, "bad_lines": [fault._asdict() for fault in log.faults]}
    call.report(data, "\n".join(lines) or "No entries yet; `dhee team add TEXT` makes one")


@command("team show", "ID", _REPO, JSON)
def show(call: Call) -> None:
    """Print an entry. ID may also be its file's name or its title."""
    from dhee.memory.team import pages

    memory, checkout, log = _open(call)
    entry = _find(memory, checkout, log, call.operands[0])
    call.warn(f"{entry.heads[0].author} has deleted this entry" * entry.heads[0].body.deleted)
    call.report(described(entry, _path(memory, checkout, entry)), pages.render(entry.variants))


@command("team delete", "ID", _REPO, JSON)
def delete(call: Call) -> None:
    """Delete an entry for the whole team. The log keeps its text."""
    from dhee.memory.team import publishing

    memory, checkout, log = _open(call)
    entry = _find(memory, checkout, log, call.operands[0])
    entry, _ = publishing.put(memory, checkout, entry.id, entry.heads[0].body._replace(deleted=True))
    call.report(described(entry, None), f"Deleted {entry.id}")


def _summary(root: str, log: Log) -> Mapping[str, object]:
    conflicts = [
        {"entry_id": entry.id, "head_count": len(entry.variants), "variants": list(map(_variant, entry.variants))}
        for entry in log.conflicts()
    ]
    deleted = sum(entry.heads[0].body.deleted for entry in log.entries.values())
    return {
        "ok": not conflicts,
        "repo_root": root,
        "manifest": {"entry_count": len(log.entries) - deleted, "tombstones": deleted, "conflicts": len(conflicts)},
        "conflicts": conflicts,
        "bad_lines": [fault._asdict() for fault in log.faults],
    }


@command(
    "team check",
    "",
    Flag("--pushed", "check the commits that the input names, as git names them to a pre-push hook"),
    _REPO,
    _QUIET,
    JSON,
)
def check(call: Call) -> int:
    """Exit 1 if an entry is in conflict, and name any line that cannot be read."""
    _, root = _repository(_memory(call))
    log = _warned(call, files.load(root))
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
    _REPO,
    JSON,
)
def resolve(call: Call) -> None:
    """Settle the conflict of one entry, or of all. The other versions stay in the log."""
    from dhee.memory.team import conflicts, publishing

    memory, checkout, log = _open(call)
    keep, text = call.arguments.get("keep"), call.arguments.get("text")
    open_ones = [_find(memory, checkout, log, call.operands[0])] if call.operands else log.conflicts()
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
        publishing.put(memory, checkout, entry.id, body)[0] for entry, body in zip(open_ones, bodies, strict=True)
    ]
    lines = [
        f"Resolved {e.id}: {'deleted' if b.deleted else shorten(b.content, 100)}"
        for e, b in zip(settled, bodies, strict=True)
    ]
    data = {"resolved": [described(entry, _path(memory, checkout, entry)) for entry in settled]}
    call.report(data, "\n".join([*lines, f"Commit {files.ENTRIES} to share that"]) if lines else "No conflicts")


@command("team refresh", "", _REPO, _QUIET, JSON)
def refresh(call: Call) -> None:
    """Read the team's entries now, if they have changed. Searches and the tree do that by themselves."""
    memory = _memory(call)
    _, root = _repository(memory)
    before = checkouts.at(memory.db, root)
    mine = folders.own(memory)
    if mine is None or (before and before.stamp == files.stamp(root)):
        told = "Nothing new" if mine else f"{root} is not linked"
        call.report({"repo_root": root, "changed": False}, told * ("quiet" not in call.arguments))
        return
    log = _warned(call, files.load(root))
    if conflicts := log.conflicts():
        call.warn(f"{plural(len(conflicts), 'entry', 'entries')} in conflict; `dhee team check` shows the versions")
    count = sum(not entry.heads[0].body.deleted for entry in log.entries.values())
    call.report(
        {**_summary(root, log), "changed": True},
        f"Read {plural(count, 'entry', 'entries')}" * ("quiet" not in call.arguments),
    )
