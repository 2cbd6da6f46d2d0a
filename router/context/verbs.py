"""context and provision."""

from typing import TypedDict

from dhee.memory.core import Answer, Flag, Tool, View, verb
from dhee.memory.core.pieces import Piece
from dhee.memory.search import dates
from dhee.router.context import compiler
from dhee.store.text import count_tokens, shorten

_FLAGS = {
    "budget": Flag(
        "--budget", f"the most tokens to use (default {compiler.BUDGET}; at a start, {compiler.START_BUDGET})", "TOKENS"
    ),
    "start": Flag(
        "--start",
        "an agent is starting, or has compacted: add the handoff, reminders and standing rules",
        spares_input=True,
    ),
    "conversation": Flag(
        "--conversation", "repeat nothing that this conversation has been shown since its start", "ID"
    ),
    "task_description": Flag("--task", "the task, where it could be taken for something else", "TEXT"),
}
_TOOL = Tool(
    "What is known that bears on a task, in 300 tokens or `budget`. `start` adds the handoff and reminders.",
    without=("conversation", "now"),
    if_empty="Nothing relevant is stored.",
    only_looks=True,
)
_SHOWN = 12


class Context(TypedDict):
    text: str
    tokens: int
    notice: str | None  # what the search had to do without


@verb("TASK", prose=True, tool=_TOOL, **_FLAGS)
def context(
    view: View,
    task_description: str = "",
    *,
    start: bool = False,
    budget: int | None = None,
    conversation: str | None = None,
    now: str | float | None = None,
) -> Answer[Context]:
    """Print what is known that bears on a task, or nothing."""
    request = compiler.Request(task_description, budget, start, conversation, dates.moment(now))
    text, tokens, notice, *_ = compiler.deliver(view.memory, request)
    return Answer(Context(text=text, tokens=tokens, notice=notice), text, [notice])


@verb("TASK", prose=True, tool=None, **_FLAGS)
def provision(
    view: View,
    task_description: str,
    *,
    start: bool = False,
    budget: int | None = None,
    conversation: str | None = None,
) -> Answer[dict[str, object]]:
    """Say what `context` would hold, what it leaves out and why, and what that saves. Changes nothing."""
    compiled = compiler.compile_context(view.memory, compiler.Request(task_description, budget, start, conversation))
    sources = {piece.document for piece in compiled.chosen}
    raw = sum(count_tokens(view.memory.text(document)) for document in sources)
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
    return Answer(data, "\n".join(lines), [compiled.notice])


def _record(piece: Piece) -> dict[str, object]:
    return {"path": piece.document.path, "line": piece.line, "text": piece.text, "score": round(piece.score, 4)}


def _line(piece: Piece) -> str:
    return f"{piece.score:.2f}  {piece.document.path}:{piece.line}  {shorten(piece.text, 60)}"
