"""The handoff in a context block. Its lessons are left out: they are candidates until someone promotes them."""

from collections.abc import Iterator

from dhee.memory.core import Document, Memory
from dhee.memory.core.pieces import Need, Piece
from dhee.memory.handoffs import handoff
from dhee.memory.text import markdown
from dhee.store.search.passages import Passage


def pieces(memory: Memory, document: Document, score: float) -> list[Piece]:
    text = handoff.without_lessons(memory.text(document).removeprefix(handoff.heading(document.path)))
    return [Piece(document, part.line, part.text, score) for part in markdown.windows(text, 300)]


def at_start(memory: Memory, need: Need) -> Iterator[Piece]:
    """A handoff that no scene has taken in. Its beginning comes before all else, and its rest after the reminders."""
    if need.is_start and (current := handoff.current(memory)) and not handoff.scene_told_by(memory, current):
        for number, piece in enumerate(pieces(memory, current, 10.0)):
            yield piece if number < 3 else piece._replace(score=7.0)


def withheld(memory: Memory, document: Document, passage: Passage) -> str | None:
    if document != handoff.current(memory):
        return "the handoff of another branch"
    return "a lesson in the handoff, which is a candidate" if handoff.is_lesson(passage.heading) else None
