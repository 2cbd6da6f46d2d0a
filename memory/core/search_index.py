"""Keeps each document's passages in step with its text."""

import re
from collections.abc import Sequence, Set
from itertools import pairwise
from typing import TYPE_CHECKING

from dhee.memory.core import places
from dhee.memory.text import capture, errors, markdown
from dhee.store import events
from dhee.store.documents import Document, Writer
from dhee.store.events import Event
from dhee.store.evidence import triggers
from dhee.store.search import passages
from dhee.store.search.passages import Passage
from dhee.store.text import decode

if TYPE_CHECKING:
    from dhee.memory.core.memory import Memory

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
    if grown_from and document.kind == places.NOTE and _index_the_end(memory, document, grown_from.size):
        return
    text = memory.text(document)
    if document.kind in (places.LEARNING, places.ENTRY):
        triggers.replace(memory.db, document.id, errors.as_triggers(markdown.front_matter(text).texts("errors")))
    split = markdown.split(capture.without_injected(text))
    title = str(document.attributes.get("title", ""))[:120] if document.kind == places.ENTRY else ""
    titled = [p if p.heading or p.text.startswith(title.rstrip("…")) else p._replace(heading=title) for p in split]
    passages.replace(memory.db, document.id, titled)


def _index_the_end(memory: "Memory", document: Document, earlier_size: int) -> bool:
    """Split again from the last passage that begins a line. Returns False if that passage cannot be found."""
    last = passages.last_of(memory.db, document.id, 8) if earlier_size > _SPLIT_WHOLE else []
    first = next((own for own, above in pairwise(last) if above.line + above.text.count("\n") < own.line), None)
    if first is None:
        return False
    data = memory.documents.read(document)
    lines = last[0].line + last[0].text.count("\n") - first.line + 1
    window = max(0, earlier_size - _SPLIT_WHOLE)
    above, *own = data[window:earlier_size].rstrip().rsplit(b"\n", lines)
    start = window + len(above) + 1
    rest = decode(data[start:])
    may_end_injected_text = re.search(r'/dhee(?:>|&gt;)| path="/', rest)
    if len(own) < lines or not rest.startswith(first.text) or may_end_injected_text:
        return False
    passages.replace(memory.db, document.id, markdown.split_from(first, data[:start], rest), from_line=first.line)
    return True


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
