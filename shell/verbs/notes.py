"""remember, recall, pin, unpin and checkpoint."""

from dhee.shell.command import JSON, Call, Flag, command
from dhee.shell.verbs import results
from dhee.store.text import one_line, shorten
from dhee.vfs import subjects


@command(
    "remember",
    "TEXT",
    Flag("--global", "for every project, not only this one"),
    Flag("--supersedes", "the note or lesson that this one replaces", "X"),
    JSON,
    parsing="prose",
)
def remember(call: Call) -> None:
    """Store a note in this project, and print its path."""
    old = call.arguments.get("supersedes")
    replaced = None if old is None else subjects.document(call.tree, old, call.shell.cwd)
    scope = "global" if "global" in call.arguments else "project"
    note = results.remember(call.memory, text := call.text("TEXT"), scope=scope, supersedes=replaced)
    call.warn_of_masking(text)
    if note["state"] == "candidate":
        call.warn('kept as a candidate, since the gate is set to "review"; a person confirms it with `dhee review`')
    call.report(note, note["path"])


@command(
    "recall",
    "QUERY",
    Flag("-n --limit", "how many hits (default 5)", "N"),
    Flag("--under", "only below this path; candidates are found only under their own", "PATH"),
    Flag("--explain", "show the parts of each score"),
    JSON,
    parsing="prose",
)
def recall(call: Call) -> None:
    """Search by meaning and by keyword: one hit a line, its path first."""
    from dhee.memory.search import hits

    limit, under = call.arguments.count("limit", 5), call.arguments.get("under")
    place = "/" if under is None else call.existing(under)[0]
    found = hits.recall(call.memory, call.text("QUERY"), limit=limit, under=place)
    call.warn(found.notice)
    lines = [
        f"{one_line(hit['path'])}  {hit['at'][:10]}  {_by(hit['author'])}{shorten(hit['memory'], 240)}"
        for hit in found.hits
    ]
    listed: list[dict[str, object]] = [dict(hit) for hit in found.hits]
    for number, ranked in enumerate(found.ranked if "explain" in call.arguments else ()):
        parts = {
            name: round(value, 4) for name, value in ranked.parts._asdict().items() if name not in ("line", "drift")
        }
        listed[number]["explain"] = parts
        lines[number] += f"\n    {ranked.score:.3f} = " + " + ".join(
            f"{name} {value:.3f}" for name, value in parts.items()
        )
    call.report({"results": listed, "notice": found.notice}, "\n".join(lines))


def _by(author: str | None) -> str:
    return f"(by {author})  " if author else ""


def _set_pinned(call: Call, pinned: bool) -> None:
    from dhee.memory.core import places
    from dhee.memory.learnings import learnings
    from dhee.memory.search import retention

    document = subjects.document(call.tree, call.operands[0], call.shell.cwd)
    if document.is_dir and document.path == places.learning_root(document.path):
        document = learnings.main_file(call.memory, document)
    retention.set_pinned(call.memory, document, pinned)
    call.report({"path": document.path, "pinned": pinned}, document.path)


@command("pin", "X", JSON)
def pin(call: Call) -> None:
    """Keep something from fading, and tell it to each agent at its start. X is a path, a name or an id."""
    _set_pinned(call, True)


@command("unpin", "X", JSON)
def unpin(call: Call) -> None:
    """Let something fade again."""
    _set_pinned(call, False)


@command(
    "checkpoint",
    "SUMMARY",
    Flag("--what-worked", "becomes a candidate", "TEXT"),
    Flag("--what-failed", "becomes a candidate", "TEXT"),
    Flag("--decision", "a decision that stands; may be repeated", "TEXT"),
    Flag("--todo", "something left to do; may be repeated", "TEXT"),
    Flag("--file", "a file that was touched; may be repeated", "PATH"),
    Flag("--remember-to", "a reminder, shown at each start until it is removed", "TEXT"),
    Flag("--trigger", "a word of a task that calls the reminder up; may be repeated", "WORD"),
    Flag("--status", "active, paused (the default) or completed", "STATUS"),
    JSON,
    parsing="prose",
)
def checkpoint(call: Call) -> None:
    """Hand your work over: write the handoff of this project and branch, and an episode."""
    from dhee.memory.handoffs.handoff import Handoff

    given = call.arguments
    report = Handoff(
        summary=call.text("SUMMARY"),
        status=given.get("status") or "paused",
        what_worked=given.get("what-worked"),
        what_failed=given.get("what-failed"),
        decisions=given.every("decision"),
        todos=given.every("todo"),
        files_touched=given.every("file"),
        remember_to=given.get("remember-to"),
        triggers=given.every("trigger"),
    )
    saved = results.checkpoint(call.memory, report)
    call.warn_of_masking(report.summary, *(value for _, value in given.given))
    call.report(saved, "\n".join(filter(None, [saved["path"], *saved["candidates"], saved["reminder"]])))
