"""context and provision."""

from dhee.router.context import compiler
from dhee.router.context.block import Piece
from dhee.shell.command import JSON, Call, Flag, command
from dhee.shell.verbs import results
from dhee.store.errors import UsageError
from dhee.store.text import count_tokens, shorten

_FLAGS = (
    Flag(
        "--budget", f"the most tokens to use (default {compiler.BUDGET}; at a start, {compiler.START_BUDGET})", "TOKENS"
    ),
    Flag("--start", "an agent is starting, or has compacted: add the handoff, reminders and standing rules"),
    Flag("--conversation", "repeat nothing that this conversation has been shown since its start", "ID"),
    Flag("--task", "the task, where it could be taken for something else", "TEXT"),
    JSON,
)
_SHOWN = 12


def _request(call: Call) -> compiler.Request:
    given = call.arguments
    task = given.get("task")
    if task is not None and call.operands:
        raise UsageError("give the task once: with --task, in quotes, or without it")
    if task is None:
        task = (
            " ".join(call.operands) if call.operands[:1] not in ([], ["-"]) or "start" in given else call.text("TASK")
        )
    return compiler.Request(task, given.number("budget"), "start" in given, given.get("conversation"))


@command("context", "TASK", *_FLAGS, parsing="prose")
def context(call: Call) -> None:
    """Print what is known that bears on a task, or nothing."""
    compiled = results.context(call.memory, _request(call))
    call.warn(compiled["notice"])
    call.report(compiled, compiled["text"])


@command("provision", "TASK", *_FLAGS, parsing="prose")
def provision(call: Call) -> None:
    """Say what `context` would hold, what it leaves out and why, and what that saves. Changes nothing."""
    compiled = compiler.compile_context(call.memory, _request(call))
    call.warn(compiled.notice)
    sources = {piece.document for piece in compiled.chosen}
    raw = sum(count_tokens(call.memory.text(document)) for document in sources)
    left_out = sorted(compiled.left_out, key=lambda pair: -pair[0].score)
    lines = [f"{compiled.tokens:,} tokens routed, against {raw:,} raw in the documents that they come from"]
    lines += [f"in   {_line(piece)}" for piece in compiled.chosen]
    lines += [f"out  {_line(piece)}  [{why}]" for piece, why in left_out[:_SHOWN]]
    if len(left_out) > _SHOWN:
        lines.append(f"out  {len(left_out) - _SHOWN} more; --json lists them")
    if not compiled.chosen and not left_out:
        lines.append("Nothing was found: the task is only small talk, or nothing that can be injected is stored")
    lines.append("Never injected: candidates, rejected and archived learnings, episodes, other projects")
    data = {
        "text": compiled.text,
        "tokens": compiled.tokens,
        "raw_tokens": raw,
        "included": [_record(piece) for piece in compiled.chosen],
        "excluded": [_record(piece) | {"reason": why} for piece, why in left_out],
    }
    call.report(data, "\n".join(lines))


def _record(piece: Piece) -> dict[str, object]:
    return {"path": piece.document.path, "line": piece.line, "text": piece.text, "score": round(piece.score, 4)}


def _line(piece: Piece) -> str:
    return f"{piece.score:.2f}  {piece.document.path}:{piece.line}  {shorten(piece.text, 60)}"
