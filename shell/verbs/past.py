"""why, history, undo, forget and snapshot."""

from dhee.memory.core import places
from dhee.memory.past import provenance
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store import paths, times
from dhee.store.documents import Edit, revisions
from dhee.store.errors import NotFound, UsageError
from dhee.store.text import one_line
from dhee.vfs import subjects
from dhee.vfs.views import past


def _subject(call: Call) -> str:
    return subjects.identify(call.tree, call.operands[0], call.shell.cwd)


@command("why", "X", JSON)
def why(call: Call) -> None:
    """Say where something came from, and what the evidence for it is. X is a path, a name or an id."""
    by_id = call.memory.documents.by_uid(call.operands[0])
    found = provenance.explain(call.memory, by_id) if by_id else subjects.explain(call.tree, _subject(call))
    if found is None:
        raise NotFound(call.operands[0], "nothing is or was stored there")
    call.report(found, provenance.render(found))


@command("history", "[X]", Flag("-n --limit", "how many of the last changes (default 100)", "N"), JSON)
def history(call: Call) -> None:
    """List the changes to a file or folder, oldest first; with no X, the audit log of the whole tree."""
    path, db = _subject(call) if call.operands else "/", call.memory.db
    limit = call.arguments.count("limit", 100)
    found = {r.id: r for r in (*revisions.at_path(db, path), *revisions.newest_below(db, path, limit + 1))}
    if not found and call.tree.stat(path) is None:
        raise NotFound(call.operands[0], "nothing is or was stored there")
    if len(found) > limit:
        call.warn(f"these are the last {limit} changes; --limit shows more")
    entries = [provenance.change(found[number]) for number in sorted(found)[-limit:]]
    call.report({"history": entries}, "\n".join(map(provenance.describe, entries)))


@command("undo", "X", Flag("--since", "take back all since then: 10m, '2 hours ago' or an ISO time", "TIME"), JSON)
def undo(call: Call) -> None:
    """Take a file or folder one step further back each time. It also brings back what `rm -r` removed."""
    from dhee.memory.past import undo

    since = call.arguments.get("since")
    try:
        moment = None if since is None else times.parse_past(since, call.memory.clock())
    except ValueError:
        raise UsageError(f"'{since}' is not a time; give one like 10m, '2 hours ago' or 2026-03-01T09:30") from None
    path = _subject(call)
    with call.editor.attempt(path):
        edits = undo.undo(call.memory, path, moment)
    changes = sorted((edit.after.path, _outcome(edit)) for edit in edits)
    data = {"changes": [{"path": path, "result": result} for path, result in changes]}
    call.report(data, "\n".join(f"{result} {one_line(path)}" for path, result in changes))


def _outcome(edit: Edit) -> str:
    return "restored" if edit.after.live else "removed"


@command("forget", "X", JSON)
def forget(call: Call) -> None:
    """Erase a file or folder with all its history. This cannot be undone."""
    from dhee.memory.past import forget

    path, typed = _subject(call), call.operands[0]
    if path != "/" and paths.split(path)[0] == "/" and not typed.startswith(("/", "~")):
        raise UsageError(f"'{typed}' is the tree's whole folder {path}; if you mean that, give it by that path")
    gone = forget.forget(call.memory, path)
    call.warn(gone.warning)
    lines = [f"forgot {path}" for path in gone.paths] + [f"still quoted in {path}" for path in gone.quoted_in]
    data = {"forgotten": gone.paths, "quoted_in": gone.quoted_in, "in_git": gone.in_git, "stays": gone.stays}
    call.report(data, "\n".join(map(one_line, lines + gone.stays + gone.in_git)))


@command("snapshot", "[NAME]", JSON)
def snapshot(call: Call) -> None:
    """Keep the tree as it is now under /snapshots/NAME. No data is copied, and `rm` drops it."""
    from dhee.memory.past import snapshots

    name = snapshots.take(call.memory, next(iter(call.operands), None), past.SNAPSHOTS)
    call.report({"name": name, "path": (path := paths.join(places.SNAPSHOT_LINKS, name))}, path)
