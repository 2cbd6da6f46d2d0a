"""A conversation becomes one episode, whether hooks captured it, its log was imported, or both."""

from collections import defaultdict, deque

from dhee.memory import episodes, handoff, places
from dhee.memory.agents import stopping
from dhee.memory.agents.capturing import trimmed
from dhee.memory.core import Memory
from dhee.memory.episodes import Episode, Recorded
from dhee.store import conversations, paths
from dhee.store import events as stored_events
from dhee.store.conversations import Conversation
from dhee.store.documents import revisions
from dhee.store.events import Event

ABANDONED_AFTER = 3600.0  # seconds; a host that crashes sends no last event


def _known_events(memory: Memory, host: str, session: str) -> list[Event]:
    known = episodes.by_key(memory, f"{host}:{session}")
    return stored_events.of_episode(memory.db, known.id) if known else []


def _record(memory: Memory, host: str, session: str, at: float, events: list[Event], masked: int = 0) -> Recorded:
    episode = Episode(events, source=session, agent=host, at=at)
    return episodes.record(memory, episode, key=f"{host}:{session}", masked=masked)


def from_log(memory: Memory, host: str, session: str, at: float, events: list[Event]) -> str:
    """Store what a host's log says, in the caller's project. Gives added, updated, unchanged, forgotten or skipped.

    A conversation that hooks are capturing right now is skipped, and so is a project that has opted out.
    """
    events = [event for event in map(trimmed, events) if event.tool or event.text]
    if not events or (memory.checkout and not memory.checkout.captures):
        return "skipped"
    with memory.change("import", durable=False):
        live = conversations.find(memory.db, host, session)
        if live and (last := conversations.last_captured(memory.db, live)):
            if last > memory.clock() - ABANDONED_AFTER:
                return "skipped"
            close(memory, live, hand_over=False)
        known = _known_events(memory, host, session)
        if len(events) < len(known):
            return "unchanged"
        if live:
            at, events = live.started, _with_outputs_of(known, events)
        return _record(memory, host, session, at, events).result


def _with_outputs_of(captured: list[Event], logged: list[Event]) -> list[Event]:
    """A hook saw a tool's own output, where the log may hold only the digest that replaced it."""
    outputs: defaultdict[tuple[str | None, str], deque[str]] = defaultdict(deque)
    for event in captured:
        outputs[event.tool, event.text].append(event.output)
    return [
        event._replace(output=seen.popleft() or event.output) if (seen := outputs[event.tool, event.text]) else event
        for event in logged
    ]


def hand_over_from_log(memory: Memory, host: str, session: str, folder: str, started: float, finished: float) -> None:
    """Say where the work stands, once for each turn, for a conversation that is known only from its log."""
    with memory.change("record", durable=False):
        episode = episodes.by_key(memory, f"{host}:{session}")
        if episode is None or not episode.live:
            return
        conversation = conversations.ensure(memory.db, host, session, folder, started, from_log=True)
        if finished <= conversation.since:
            return
        last = revisions.last_at(memory.db, paths.join(handoff.branch_folder(memory), places.LATEST))
        if last is None or last.step.at <= finished:  # A log may be read long after, when the work has moved on.
            events = stored_events.of_episode(memory.db, episode.id)
            conversation = stopping.hand_over(memory, conversation, events, episode.path)
        conversations.update(memory.db, conversation._replace(since=finished))


def close(memory: Memory, conversation: Conversation, *, hand_over: bool = True) -> None:
    """Add what was captured to the episode, and say where the work stands. The conversation may go on afterwards."""
    host, session = conversation.host, conversation.session
    with memory.change("record", durable=False):
        captured = conversations.take(memory.db, conversation)
        if not captured:
            return
        known = _known_events(memory, host, session)
        episode = _record(memory, host, session, conversation.started, events := known + captured, len(known)).document
        if episode and hand_over:
            conversation = stopping.hand_over(memory, conversation, events, episode.path)
        conversations.update(memory.db, conversation._replace(since=memory.clock()))
