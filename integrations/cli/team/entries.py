"""dhee team add, list, show and delete."""

from dhee.integrations.cli.callers import REPO
from dhee.integrations.cli.team.common import (
    described,
    find,
    open_log,
    path_of,
)
from dhee.memory.text import capture
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store.entries.versions import Body
from dhee.store.text import shorten, unhidden


@command(
    "team add",
    "TEXT",
    Flag("--title", "its heading, and the source of its file's name", "TITLE"),
    Flag("--kind", "any word, such as decision or convention", "KIND"),
    REPO,
    JSON,
    parsing="prose",
)
def add(call: Call) -> None:
    """Add an entry to the team's context, and print its path. Commit .dhee/ to share it."""
    from dhee.memory.team import log_writer
    from dhee.memory.text import markdown

    text = capture.required(typed := call.text("TEXT"), "the entry")
    memory, checkout, _ = open_log(call)
    title, kind = (" ".join((call.arguments.get(flag) or "").split()) for flag in ("title", "kind"))
    body = Body(
        kind or log_writer.DEFAULT_KIND, title or markdown.title(log_writer.outgoing(text, checkout.root)), text, {}
    )
    entry, document = log_writer.put(memory, checkout, None, body)
    data = described(entry, document and document.path) | {"masked": call.warn_of_masking(typed, title)}
    call.report(data, document.path if document else entry.id)


@command("team list", "", REPO, JSON)
def list_(call: Call) -> None:
    """List the team's entries, newest first."""
    memory, checkout, log = open_log(call)
    live = sorted(log.live(), key=lambda e: e.heads[0].at, reverse=True)
    listed = [described(entry, path_of(memory, checkout, entry)) for entry in live]
    lines = [
        f"{told['id']}  {shorten(str(told['kind']), 12):12}  {shorten(str(told['title']), 80)}  ({told['author']})"
        + "  CONFLICT" * bool(told["conflict"])
        for told in listed
    ]
    data = {"entries": listed, "bad_lines": [fault._asdict() for fault in log.faults]}
    call.report(data, unhidden("\n".join(lines)) or "No entries yet; `dhee team add TEXT` makes one")


@command("team show", "ID", REPO, JSON)
def show(call: Call) -> None:
    """Print an entry. ID may also be its file's name or its title."""
    from dhee.memory.team import pages

    memory, checkout, log = open_log(call)
    entry = find(memory, checkout, log, call.operands[0])
    call.warn(f"{entry.heads[0].author} has deleted this entry" * entry.heads[0].body.deleted)
    call.report(described(entry, path_of(memory, checkout, entry)), unhidden(pages.render(entry.variants)))


@command("team delete", "ID", REPO, JSON)
def delete(call: Call) -> None:
    """Delete an entry for the whole team. The log keeps its text."""
    from dhee.memory.team import log_writer

    memory, checkout, log = open_log(call)
    entry = find(memory, checkout, log, call.operands[0])
    entry, _ = log_writer.put(memory, checkout, entry.id, entry.heads[0].body._replace(deleted=True))
    call.report(described(entry, None), f"Deleted {entry.id}")
