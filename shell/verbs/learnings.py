"""propose, promote, reject, archive, feedback and merge."""

from dhee.memory.core import Document, places
from dhee.memory.learnings import learnings, states
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store.errors import UsageError
from dhee.vfs import subjects


def _described(learning: Document) -> dict[str, object]:
    path = places.root_of(learning.path)
    return {"id": learning.uid, "path": path, "state": places.state_of(path), "scope": learnings.scope_of(learning)}


def _report(call: Call, learning: Document) -> None:
    call.report(_described(learning), places.root_of(learning.path))


def _move(call: Call, state: str, *, scope: str | None = None) -> None:
    if not call.operands:
        raise UsageError("X is missing; give a learning's path, name or id")
    document = subjects.document(call.tree, call.operands[0], call.shell.cwd)
    reason = " ".join([*call.operands[1:], *call.arguments.every("reason")])
    with call.editor.attempt(document.path):
        if scope not in learnings.TEAM_SCOPES:
            moved = states.set_state(call.memory, document, state, reason=reason, scope=scope)
            if state != "promoted" and (shared_as := moved.attributes.get("entry")):
                call.warn(f"the team still has it, and so do your agents; `dhee team delete {shared_as}` withdraws it")
            _report(call, moved)
            return
        from dhee.memory.team import shared_learnings

        learning, entry = shared_learnings.share(call.memory, document, reason)
        told = _described(learning) | {"entry": entry and entry.path}
        call.report(told, f"{told['path']}\n{told['entry'] or ''}")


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
    learning = learnings.propose(
        call.memory, text := call.text("TEXT"), kind=given.get("kind"), title=given.get("title")
    )
    call.warn_of_masking(text, given.get("title") or "")
    if places.state_of(learning.path) == "rejected":
        call.warn("this was rejected before, and is not proposed again; `mv` it back to reconsider")
    _report(call, learning)


_REASON = Flag("--reason", "kept in its history", "TEXT")


@command(
    "promote",
    "X",
    Flag("--scope", "project (where it came from), global, or team (through git)", "SCOPE"),
    _REASON,
    JSON,
)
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


@command("feedback", "X good|bad [NOTE]", JSON, parsing="prose")
def feedback(call: Call) -> None:
    """Say that a learning helped or misled, or that an episode went well or badly."""
    from dhee.memory.learnings import policy, trials

    if call.operands[1:2] not in (["good"], ["bad"]):
        raise UsageError("say good or bad after the learning or episode; usage: feedback X good|bad [NOTE]")
    memory, document = call.memory, subjects.document(call.tree, call.operands[0], call.shell.cwd)
    judged = trials.judge(
        memory, document, "feedback", good=call.operands[1] == "good", note=" ".join(call.operands[2:])
    )
    if judged.kind == places.EPISODE:
        call.report({"id": judged.uid, "path": judged.path, "verdict": call.operands[1]}, judged.path)
        return
    moved, fitness = policy.apply(memory, judged), trials.fitness_of(memory, judged)
    result = _described(moved or judged)
    news = f"; it is now {result['state']}" * bool(moved)
    call.report(
        result | {"verdict": call.operands[1], "fitness": fitness.data()}, f"{result['path']}  fitness {fitness}{news}"
    )


@command("merge", "X Y", JSON)
def merge(call: Call) -> None:
    """Fold X into Y, which keeps its text and gains X's evidence and lineage. X is archived."""
    from dhee.memory.learnings import lineage

    folded, kept = (subjects.document(call.tree, subject, call.shell.cwd) for subject in call.operands)
    with call.editor.attempt(folded.path):
        _report(call, lineage.merge(call.memory, folded, kept))
