"""why, history, undo, forget and snapshot."""

import errno
from collections.abc import Mapping

from dhee.memory.core import Answer, Flag, View, places, verb
from dhee.memory.gate.refusals import attempt
from dhee.memory.past import provenance, subjects
from dhee.memory.text.names import first_free
from dhee.store import paths, times
from dhee.store.documents import revisions
from dhee.store.errors import NotFound, PathError, UsageError
from dhee.store.text import one_line

_Told = Answer[Mapping[str, object]]


@verb("X")
def why(view: View, subject: str) -> _Told:
    """Say where something came from, and what the evidence for it is. X is a path, a name or an id."""
    by_id = view.documents.by_uid(subject)
    found = (
        provenance.explain(view.memory, by_id)
        if by_id
        else provenance.explain_path(view, subjects.identify(view, subject))
    )
    if found is None:
        raise NotFound(subject, "nothing is or was stored there")
    return Answer(found, provenance.render(found))


@verb("[X]", limit=Flag("-n --limit", "how many of the last changes (default 100)", "N"))
def history(view: View, subject: str = "/", *, limit: int = 100) -> _Told:
    """List the changes to a file or folder, oldest first; with no X, the audit log of the whole tree."""
    path, db = subjects.identify(view, subject), view.memory.db
    if limit < 1:
        raise UsageError(f"the limit is {limit}; it must be 1 or more")
    found = {r.id: r for r in (*revisions.at_path(db, path), *revisions.newest_below(db, path, limit + 1))}
    if not found and view.stat(path) is None:
        raise NotFound(subject, "nothing is or was stored there")
    notice = f"these are the last {limit} changes; --limit shows more" if len(found) > limit else None
    entries = [provenance.change(found[number]) for number in sorted(found)[-limit:]]
    return Answer({"history": entries}, "\n".join(map(provenance.describe, entries)), [notice])


@verb("X", since=Flag("--since", "take back all since then: 10m, '2 hours ago' or an ISO time", "TIME"))
def undo(view: View, subject: str, *, since: str | None = None) -> _Told:
    """Take a file or folder one step further back each time. It also brings back what `rm -r` removed."""
    from dhee.memory.past import undo

    try:
        moment = None if since is None else times.parse_past(since, view.memory.clock())
    except ValueError:
        raise UsageError(f"'{since}' is not a time; give one like 10m, '2 hours ago' or 2026-03-01T09:30") from None
    path = subjects.identify(view, subject)
    with attempt(view.memory, path):
        edits = undo.undo(view.memory, path, moment)
    changes = sorted((edit.after.path, "restored" if edit.after.live else "removed") for edit in edits)
    data = {"changes": [{"path": path, "result": result} for path, result in changes]}
    return Answer(data, "\n".join(f"{result} {one_line(path)}" for path, result in changes))


@verb("X")
def forget(view: View, subject: str) -> _Told:
    """Erase a file or folder with all its history. This cannot be undone."""
    from dhee.memory.past import forget

    path = subjects.identify(view, subject)
    if path != "/" and paths.split(path)[0] == "/" and not subject.startswith(("/", "~")):
        raise UsageError(f"'{subject}' is the tree's whole folder {path}; if you mean that, give it by that path")
    gone = forget.forget(view.memory, path)
    lines = [f"forgot {path}" for path in gone.paths] + [f"still quoted in {path}" for path in gone.quoted_in]
    data = {"forgotten": gone.paths, "quoted_in": gone.quoted_in, "in_git": gone.in_git, "stays": gone.stays}
    return Answer(data, "\n".join(map(one_line, lines + gone.stays + gone.in_git)), [gone.warning])


@verb("[NAME]")
def snapshot(view: View, name: str | None = None) -> _Told:
    """Keep the tree as it is now under /snapshots/NAME. No data is copied, and `rm` drops it."""
    db, now = view.memory.db, view.memory.clock()
    with db.transaction():
        if name is None:
            name = first_free(times.iso(now).replace(":", ""), lambda taken: bool(revisions.snapshot(db, taken)))
        if not name.strip() or "/" in name or name.startswith("."):
            raise UsageError(f"'{name}' cannot name a snapshot; leave out slashes and a leading dot")
        places.check_path(path := paths.join(places.SNAPSHOT_LINKS, name))
        if revisions.snapshot(db, name):
            raise PathError(errno.EEXIST, path, "there is a snapshot of this name; pick another, or `rm` it")
        revisions.add_snapshot(db, name, now, paths.join(places.SNAPSHOTS, name))
    return Answer({"name": name, "path": path}, path)
