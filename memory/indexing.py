"""Keeps each document's passages in step with its text."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from dhee.memory import places
from dhee.memory.text import capture, errors, markdown
from dhee.store import events
from dhee.store.documents.reader import Document
from dhee.store.documents.writer import Edit
from dhee.store.evidence import triggers
from dhee.store.search import passages
from dhee.store.search.passages import Passage

if TYPE_CHECKING:
    from dhee.memory.core import Memory

_TURN = 1000  # characters, about as many as the embedder reads
_FORMS = {"user": "prose", "checkpoint": "prose", "assistant": "reply"}


def follow(memory: "Memory", edits: Iterable[Edit]) -> None:
    for edit in edits:
        document = edit.after
        if document.is_aside or not document.is_file or document.kind in (places.BROADCASTS, places.TASK):
            continue
        if not document.live:
            passages.replace(memory.db, document.id, [])
        elif edit.new_text:
            passages.replace(memory.db, document.id, _passages(memory, document))
            if document.kind in (places.LEARNING, places.ENTRY):
                named = markdown.front_matter(memory.text(document)).texts("errors")
                triggers.replace(memory.db, document.id, errors.as_triggers(named))


def _passages(memory: "Memory", document: Document) -> list[Passage]:
    if document.kind != places.EPISODE:
        split = markdown.split(capture.without_injected(memory.text(document)))
        title = str(document.attributes.get("title", ""))[:120] if document.kind == places.ENTRY else ""
        return [p if p.heading or p.text.startswith(title.rstrip("…")) else p._replace(heading=title) for p in split]
    happened = events.of_episode(memory.db, document.id)
    task = str(document.attributes.get("task", ""))
    found = [] if any(task in event.text for event in happened) else markdown.windows(task, _TURN)
    for event in happened:
        if event.role in _FORMS:
            found += [piece._replace(form=_FORMS[event.role]) for piece in markdown.windows(event.text, _TURN)]
    # Of a long command, the first line says what was done; the rest is usually a file being written.
    commands = dict.fromkeys(event.text.strip().partition("\n")[0][:200] for event in happened if event.tool)
    found += [piece._replace(form="command") for piece in markdown.windows("\n".join(commands), _TURN)]
    return [piece._replace(line=0) for piece in found]
