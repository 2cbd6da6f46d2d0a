"""Keeps each document's passages in step with its text."""

from collections.abc import Sequence, Set
from itertools import pairwise
from typing import TYPE_CHECKING

from dhee.memory import places
from dhee.memory.text import capture, errors, markdown
from dhee.store import events
from dhee.store.documents.reader import Document
from dhee.store.documents.writer import Writer
from dhee.store.events import Event
from dhee.store.evidence import triggers
from dhee.store.search import passages
from dhee.store.search.passages import Passage

if TYPE_CHECKING:
    from dhee.memory.core import Memory

_TURN = 1000  # characters, about as many as the embedder reads
_FORMS = {"user": "prose", "checkpoint": "prose", "assistant": "reply"}
_SPLIT_WHOLE = 8000  # bytes; of a longer file that is added to, only the end is split again


def follow(memory: "Memory", writer: Writer) -> None:
    for edit in writer.edits.values():
        before, document = edit
        if not is_searched(document) or document.id in writer.indexed:
            continue
        if not document.live:
            passages.replace(memory.db, document.id, [])
        elif edit.new_text:
            has_grown = before and before.live and before.blob == document.blob and before.size < document.size
            index(memory, document, grown_from=before if has_grown else None)


def is_searched(document: Document) -> bool:
    return document.is_file and not document.is_aside and document.kind not in (places.BROADCASTS, places.TASK)


def index(memory: "Memory", document: Document, *, grown_from: Document | None = None) -> None:
    if document.kind == places.EPISODE:
        happened, task = events.outline(memory.db, document.id), str(document.attributes.get("task", ""))
        untold = [] if any(task in event.text for event in happened) else _unplaced(task, "prose")
        passages.replace(memory.db, document.id, [*untold, *_turns(happened), *_commands([], happened)])
        return
    text = memory.text(document)
    if document.kind in (places.LEARNING, places.ENTRY):
        triggers.replace(memory.db, document.id, errors.as_triggers(markdown.front_matter(text).texts("errors")))
    text = capture.without_injected(text)
    first = _resumable(memory, grown_from, text) if grown_from else None
    split = markdown.split_from(text, first) if first else markdown.split(text)
    title = str(document.attributes.get("title", ""))[:120] if document.kind == places.ENTRY else ""
    titled = [p if p.heading or p.text.startswith(title.rstrip("…")) else p._replace(heading=title) for p in split]
    passages.replace(memory.db, document.id, titled, from_line=first.line if first else 0)


def _resumable(memory: "Memory", earlier: Document, text: str) -> Passage | None:
    """The last passage of the earlier text that begins a line. All before it stay as they are."""
    if earlier.size < _SPLIT_WHOLE or not text.startswith(capture.without_injected(memory.text(earlier))[:-1]):
        return None
    last = passages.last_of(memory.db, earlier.id, 8)
    whole_lines = (own for own, before in pairwise(last) if before.line + before.text.count("\n") < own.line)
    return next(whole_lines, None)


def add_events(memory: "Memory", writer: Writer, episode: Document, new: Sequence[Event]) -> None:
    """Index what an episode has gained in this step, in place of all of it."""
    known = passages.of_form(memory.db, episode.id, "command")
    lines = [line for passage in known for line in passage.text.split("\n")]
    last = known[-1].text.split("\n") if known else []
    commands = _commands(last, new, apart_from=set(lines))
    passages.replace(memory.db, episode.id, [*known[:-1], *commands], form="command")
    passages.add(memory.db, episode.id, _turns(new))
    writer.indexed.add(episode.id)


def _turns(happened: Sequence[Event]) -> list[Passage]:
    return [piece for e in happened if e.role in _FORMS for piece in _unplaced(e.text, _FORMS[e.role])]


def _commands(earlier: list[str], happened: Sequence[Event], apart_from: Set[str] = frozenset()) -> list[Passage]:
    """Of a long command, the first line says what was done; the rest is usually a file being written."""
    lines = dict.fromkeys(event.text.strip().partition("\n")[0][:200] for event in happened if event.tool)
    return _unplaced("\n".join([*earlier, *(line for line in lines if line not in apart_from)]), "command")


def _unplaced(text: str, form: str) -> list[Passage]:
    return [piece._replace(line=0, form=form) for piece in markdown.windows(text, _TURN)]
