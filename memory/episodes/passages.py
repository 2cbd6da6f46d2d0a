"""An episode's passages, which are made from its events and not from its file."""

from collections.abc import Sequence, Set

from dhee.memory.core import Document, Memory, Writer
from dhee.memory.episodes.feature import EpisodeAttributes
from dhee.memory.text import markdown
from dhee.store import events
from dhee.store.events import Event
from dhee.store.search import passages
from dhee.store.search.passages import Passage

_TURN = 1000  # characters, about as many as the embedder reads
_FORMS = {"user": "prose", "checkpoint": "prose", "assistant": "reply"}


def of_episode(memory: Memory, episode: Document) -> list[Passage]:
    happened, task = events.outline(memory.db, episode.id), EpisodeAttributes.of(episode).task or ""
    untold = [] if any(task in event.text for event in happened) else _unplaced(task, "prose")
    return [*untold, *_turns(happened), *_commands([], happened)]


def add_events(memory: Memory, writer: Writer, episode: Document, new: Sequence[Event]) -> None:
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
