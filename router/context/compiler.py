"""Fills a hard budget with what is relevant to a task, or with nothing."""

from contextlib import suppress
from typing import NamedTuple

from dhee.memory import handoff, places
from dhee.memory.core import Memory
from dhee.memory.recall import ranking, retention
from dhee.memory.recall.ranking import Ranked
from dhee.memory.text import capture
from dhee.router.context import block, excerpts, relevance, standing
from dhee.router.context.block import Piece
from dhee.store import usage
from dhee.store.errors import StoreError, UsageError
from dhee.store.search import passages
from dhee.store.search.passages import Scope
from dhee.store.text import count_tokens, valid

BUDGET = 300
START_BUDGET = 800
_RERANKED = 3  # A prompt hook has time for no more.
_PASSAGES = 12
_FADING = 0.15  # of a score, for what is wholly forgotten
_KEPT_WHOLE = 600  # bytes; a longer document is quoted by lines


class Request(NamedTuple):
    task: str
    budget: int | None = None
    start: bool = False  # of a conversation, or of what is left of it after compaction
    conversation: str | None = None
    now: float | None = None


class Compiled(NamedTuple):
    text: str
    tokens: int
    notice: str | None
    chosen: list[Piece]
    left_out: list[tuple[Piece, str]]  # with the reason


def compile_context(memory: Memory, request: Request) -> Compiled:
    """Changes nothing. `deliver` is for a block that an agent is really given."""
    budget = request.budget if request.budget is not None else START_BUDGET if request.start else BUDGET
    if not isinstance(budget, int) or budget < 0:
        raise UsageError(f"the budget is {budget!r}; give a number of tokens")
    if not isinstance(request.task, str):
        raise UsageError("the task must be text")
    now = memory.clock() if request.now is None else request.now
    scope = ranking.scope_for(memory, injected=True)
    scope = scope._replace(without=[*scope.without, places.EPISODES])
    task = capture.without_injected(valid(request.task))
    pieces = [*standing.triggered(memory, task), *(standing.at_start(memory, scope, now) if request.start else ())]
    left_out: list[tuple[Piece, str]] = []
    notice = None
    if not relevance.is_small_talk(task):
        found = ranking.rank(memory, task, scope, now=now, limit=_PASSAGES, roll_up=False, reranked=_RERANKED)
        relevant, left_out = _sift(memory, found, scope, now)
        pieces += [piece._replace(score=piece.score + 2) for piece in relevant] if request.start else relevant
        notice = found.notice
    conversation = None if request.start else request.conversation
    chosen = _fill(pieces, budget, usage.shown(memory.db, valid(conversation)) if conversation else set(), left_out)
    text = block.render(chosen)
    return Compiled(text, count_tokens(text), notice, chosen, left_out)


def deliver(memory: Memory, request: Request) -> Compiled:
    """Also counts as a use of what is in the block, which the conversation is then not shown again."""
    compiled = compile_context(memory, request)
    if compiled.chosen or (request.start and request.conversation):
        now = memory.clock()
        # The block matters more than the record of it: a store that is busy or read-only must not hold it up.
        with suppress(StoreError), memory.db.impatient(), memory.db.transaction(durable=False):
            retention.note_use(memory, {piece.document.id for piece in compiled.chosen}, now)
            if request.conversation:
                marks = [piece.mark for piece in compiled.chosen]
                usage.add_shown(memory.db, valid(request.conversation), marks, now, afresh=request.start)
    return compiled


def _sift(
    memory: Memory, found: ranking.Ranking, scope: Scope, now: float
) -> tuple[list[Piece], list[tuple[Piece, str]]]:
    current = handoff.current(memory)
    reasons: dict[Ranked, str] = {}
    for hit in found.results:
        if hit.document.kind == places.HANDOFF and hit.document != current:
            reasons[hit] = "the handoff of another branch"
        elif hit.document.kind == places.HANDOFF and handoff.is_lesson(hit.passage.heading):
            reasons[hit] = "a lesson of the handoff, which is a candidate"
    hits = [hit for hit in found.results if hit not in reasons]
    reasons |= relevance.too_weak(hits, lambda most: passages.count(memory.db, scope, most))
    used = usage.of_documents(memory.db, {hit.document.id for hit in hits})
    matcher = excerpts.Matcher(memory.db, found.words)
    pieces = []
    for hit in (hit for hit in hits if hit not in reasons):
        document, passage = hit.document, hit.passage
        score = hit.score - _FADING * (1 - retention.retention(document, used.get(document.id, usage.Usage()), now))
        if document.kind == places.HANDOFF:
            pieces += standing.handoff_pieces(memory, document, score)
        elif document.size <= _KEPT_WHOLE and document.kind != places.ARTIFACT:
            pieces.append(Piece(document, passage.line, passage.text, score + excerpts.WEIGHT * hit.matched))
        else:
            pieces += [
                Piece(document, *part, score + excerpts.WEIGHT * matcher(part.text)) for part in excerpts.cut(passage)
            ]
    return pieces, [
        (Piece(hit.document, hit.passage.line, hit.passage.text, hit.score), why) for hit, why in reasons.items()
    ]


def _fill(pieces: list[Piece], budget: int, shown: set[bytes], left_out: list[tuple[Piece, str]]) -> list[Piece]:
    chosen: dict[bytes, Piece] = {}
    tokens = 0
    for piece in sorted(pieces, key=lambda piece: -piece.score):
        if piece.mark in shown:
            left_out.append((piece, "shown earlier in this conversation"))
        elif piece.mark in chosen:
            if chosen[piece.mark].document != piece.document:
                left_out.append((piece, f"repeats {chosen[piece.mark].document.path}"))
        elif (
            tokens + len(piece.text) // 5 <= budget
            and (total := count_tokens(block.render([*chosen.values(), piece]))) <= budget
        ):
            chosen[piece.mark], tokens = piece, total
        else:
            left_out.append((piece, "over the budget"))
    return list(chosen.values())
