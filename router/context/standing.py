"""What an agent is told whatever it asks: at its start, or when a reminder's word comes up."""

import re
from collections.abc import Iterator

from dhee.memory.core import Document, Memory, places
from dhee.memory.handoffs import handoff
from dhee.memory.learnings import learnings
from dhee.memory.messages import messages as sharing
from dhee.memory.search import corrections, retention
from dhee.memory.text import capture, markdown
from dhee.router.context.block import Piece
from dhee.store import times, usage
from dhee.store.search import keywords, terms
from dhee.store.search.passages import Scope
from dhee.store.text import shorten

_RULE_WORDS = ("always", "never", "prefer")
_STANDING_KINDS = ("policy", "playbook")
_MOST = 200  # of each kind are looked at, newest first


def handoff_pieces(memory: Memory, document: Document, score: float) -> list[Piece]:
    """Its lessons are left out: they are candidates until someone promotes them."""
    text = handoff.without_lessons(memory.text(document).removeprefix(handoff.heading(document.path)))
    return [Piece(document, part.line, part.text, score) for part in markdown.windows(text, 300)]


def _whole(memory: Memory, document: Document, score: float) -> Iterator[Piece]:
    """As much as fits, from its start. Its later parts give way to the starts of its equals."""
    matter = markdown.front_matter(capture.without_injected(memory.text(document)[:6000]))
    for number, part in enumerate(markdown.windows(matter.body, 400, line=matter.lines + 1)):
        yield Piece(document, part.line, part.text, score - (0.9 + number / 1000) * bool(number))


def _reminders(memory: Memory) -> list[Document]:
    project = memory.project()
    folders = {places.notes_folder(None), places.notes_folder(project and project.name)}
    found = [document for folder in folders for document in memory.documents.children(folder + places.REMINDERS)]
    return sorted((document for document in found if document.kind == places.NOTE), key=lambda d: -d.at)[:_MOST]


def triggered(memory: Memory, task: str) -> Iterator[Piece]:
    for reminder in _reminders(memory):
        asked = set(terms.stems(memory.db, terms.indexed(task)))
        triggers = (set(terms.stems(memory.db, terms.indexed(t))) for t in reminder.attributes.get("triggers", ()))
        if any(trigger and trigger <= asked for trigger in triggers):
            yield from _whole(memory, reminder, 9.0)


def messages(memory: Memory, now: float) -> Iterator[Piece]:
    for number, message in enumerate(sharing.for_caller(memory, now)):
        text = f"{message.agent}, {times.iso(message.at)}: {shorten(message.text, 500)}"
        yield Piece(message.document, number, text, 9.5, f"{message.document.uid}:{message.offset}:{message.at}")


def at_start(memory: Memory, scope: Scope, now: float, *, every_lesson: bool = False) -> Iterator[Piece]:
    """The handoff's start, reminders, what is pinned, the handoff's rest, tasks, playbooks, preferences."""
    if current := handoff.current(memory):
        for number, piece in enumerate(handoff_pieces(memory, current, 10.0)):
            yield piece if number < 3 else piece._replace(score=7.0)
    ranks = dict.fromkeys(_preferences(memory, scope), 0.0) | dict.fromkeys(
        _playbooks(memory, scope, every_lesson), 1.0
    )
    ranks |= dict.fromkeys(sharing.open_tasks(memory)[:5], 6.0)
    pinned = memory.documents.by_ids(usage.pinned(memory.db)).values()
    ranks |= {d: 7.0 for d in pinned if d.live and d.kind != places.HANDOFF and scope.admits(d.project, d.path)}
    ranks |= dict.fromkeys(_reminders(memory), 8.0)
    used = usage.of_documents(memory.db, [document.id for document in ranks])
    dated = corrections.with_true_dates(memory, ranks)
    for document, rank in ((dated[document.id], rank) for document, rank in ranks.items()):
        kept = retention.retention(document, used.get(document.id, usage.Usage()), now)
        yield from _whole(memory, document, rank + kept)


def _playbooks(memory: Memory, scope: Scope, every_lesson: bool) -> list[Document]:
    lessons = [d for d in memory.documents.children(places.STATES["promoted"]) if d.kind == places.LEARNING]
    lessons += memory.documents.having("kind", places.ENTRY, scope.project, among=_STANDING_KINDS)
    newest = sorted((d for d in lessons if scope.admits(d.project, d.path)), key=lambda d: -d.at)[:_MOST]
    return [
        d
        for d in newest
        if every_lesson or d.kind == places.ENTRY or learnings.category_of(memory, d) in _STANDING_KINDS
    ]


def _preferences(memory: Memory, scope: Scope) -> list[Document]:
    """One-line notes that lay down a rule."""
    postings = [
        posting
        for word in _RULE_WORDS
        for found in keywords.look_up(memory.db, [word], scope)
        for posting in found.postings
    ]
    found = memory.documents.by_ids(sorted({posting.document for posting in postings})[-_MOST:]).values()
    short = [document for document in found if document.kind == places.NOTE and document.size < 300]
    return [note for note in short if re.search(r"(?i)^\W*(?:\w+\W+){0,3}(always|never|prefers?)\b", memory.text(note))]
