"""propose, promote, reject and archive."""

from dhee.memory import learnings, places
from dhee.shell.arguments import Flag
from dhee.shell.call import Call
from dhee.shell.command import JSON, command
from dhee.store.documents.reader import Document
from dhee.store.errors import UsageError
from dhee.vfs import lookup


def _report(call: Call, learning: Document) -> None:
    path = places.learning_root(learning.path) or learning.path
    scope = "global" if learning.project is None else "project"
    call.report({"id": learning.uid, "path": path, "state": places.state_of(path), "scope": scope}, path)


def _move(call: Call, state: str, *, scope: str | None = None) -> None:
    if not call.operands:
        raise UsageError("X is missing; give a learning's path, name or id")
    document = lookup.document(call.tree, call.operands[0], call.shell.cwd)
    reason = " ".join([*call.operands[1:], *call.arguments.every("reason")])
    with call.editor.attempt(document.path):
        _report(call, learnings.set_state(call.memory, document, state, reason=reason, scope=scope))


@command(
    "propose",
    "TEXT",
    Flag("--kind", f"one of: {', '.join(learnings.KINDS)}", "KIND"),
    Flag("--title", "its heading, and the source of its name", "TITLE"),
    JSON,
    parsing="prose",
)
def propose(call: Call) -> None:
    """Propose a lesson, and print its path. It reaches no agent until it is promoted."""
    given = call.arguments
    _report(call, learnings.propose(call.memory, call.text("TEXT"), kind=given.get("kind"), title=given.get("title")))


_REASON = Flag("--reason", "kept in its history", "TEXT")


@command("promote", "X", Flag("--scope", "project (where it came from) or global", "SCOPE"), _REASON, JSON)
def promote(call: Call) -> None:
    """Let a learning reach agents. X is a path, a name or an id."""
    _move(call, "promoted", scope=call.arguments.get("scope"))


@command("reject", "X [REASON]", _REASON, JSON, parsing="prose")
def reject(call: Call) -> None:
    """Turn a learning down."""
    _move(call, "rejected")


@command("archive", "X", _REASON, JSON)
def archive(call: Call) -> None:
    """Retire a learning that no longer holds."""
    _move(call, "archived")
