"""remember, recall, context and checkpoint."""

from dhee.shell.arguments import Flag
from dhee.shell.call import Call
from dhee.shell.command import JSON, command
from dhee.shell.verbs import results
from dhee.store.text import shorten
from dhee.vfs import lookup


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
    replaced = None if old is None else lookup.document(call.tree, old, call.shell.cwd)
    note = results.remember(call.memory, call.text("TEXT"), everywhere="global" in call.arguments, supersedes=replaced)
    if note["state"] == "candidate":
        call.warn('kept as a candidate, since the gate is set to "review"; a person confirms it with `dhee review`')
    call.report(note, note["path"])


@command(
    "recall",
    "QUERY",
    Flag("-n --limit", "how many hits (default 5)", "N"),
    Flag("--under", "only below this path; candidates are found only under their own", "PATH"),
    JSON,
    parsing="prose",
)
def recall(call: Call) -> None:
    """Search by meaning and by keyword: one hit a line, its path first."""
    from dhee.memory.recall import hits

    limit, under = call.arguments.number("limit"), call.arguments.get("under")
    place = "/" if under is None else call.existing(under)[0]
    found = hits.recall(call.memory, call.text("QUERY"), limit=5 if limit is None else limit, under=place)
    call.warn(found.notice)
    lines = [f"{hit['path']}  {hit['at'][:10]}  {shorten(hit['memory'], 240)}" for hit in found.hits]
    call.report({"results": found.hits, "notice": found.notice}, "\n".join(lines))


@command(
    "context",
    "TASK",
    Flag("--budget", "the most tokens to use (default 300)", "TOKENS"),
    Flag("--task", "the task, where it could be taken for something else", "TEXT"),
    JSON,
    parsing="prose",
)
def context(call: Call) -> None:
    """Print what is known that bears on a task, or nothing."""
    task = call.arguments.get("task")
    compiled = results.context(
        call.memory, call.text("TASK") if task is None else task, call.arguments.number("budget")
    )
    call.warn(compiled["notice"])
    call.report(compiled, compiled["text"])


@command(
    "checkpoint",
    "SUMMARY",
    Flag("--what-worked", "becomes a candidate", "TEXT"),
    Flag("--what-failed", "becomes a candidate", "TEXT"),
    Flag("--decision", "a decision that stands; may be repeated", "TEXT"),
    Flag("--todo", "something left to do; may be repeated", "TEXT"),
    Flag("--file", "a file that was touched; may be repeated", "PATH"),
    Flag("--status", "active, paused (the default) or completed", "STATUS"),
    JSON,
    parsing="prose",
)
def checkpoint(call: Call) -> None:
    """Hand your work over: write the handoff of this project and branch, and an episode."""
    from dhee.memory.handoff import Report

    given = call.arguments
    report = Report(
        summary=call.text("SUMMARY"),
        status=given.get("status") or "paused",
        what_worked=given.get("what-worked"),
        what_failed=given.get("what-failed"),
        decisions=given.every("decision"),
        todos=given.every("todo"),
        files_touched=given.every("file"),
    )
    saved = results.checkpoint(call.memory, report)
    call.report(saved, "\n".join([saved["path"], *saved["candidates"]]))
