"""A conversation becomes one episode, whether hooks captured it, its log was imported, or both."""

import time
from collections import defaultdict, deque

from dhee.memory.core import Attributes, Memory
from dhee.memory.episodes import episodes
from dhee.memory.episodes.captured_events import LONGEST_TURN, trimmed
from dhee.memory.episodes.episodes import Episode
from dhee.memory.scenes import filing
from dhee.store import conversations
from dhee.store import events as stored_events
from dhee.store.conversations import Conversation, Timed
from dhee.store.events import Event

ABANDONED_AFTER = 3600.0  # seconds; a host that crashes sends no last event
_BATCH = 100  # events
_BATCH_TEXT = 100_000  # characters; indexing them takes about 0.1 s


def _known_events(memory: Memory, host: str, session: str) -> list[Event]:
    known = episodes.by_key(memory, f"{host}:{session}")
    return stored_events.of_episode(memory.db, known.id) if known else []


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
            close(memory, live)
        known = _known_events(memory, host, session)
        if len(events) < len(known):
            return "unchanged"
        if live:
            at, events = live.started, _with_outputs_of(known, events)
        return episodes.record(
            memory, Episode(events, source=session, agent=host, at=at), key=f"{host}:{session}"
        ).result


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
    """File the finished turns of a conversation that is known only from its log."""
    with memory.change("record", durable=False):
        episode = episodes.by_key(memory, f"{host}:{session}")
        if episode is None or not episode.live:
            return
        conversation = conversations.ensure(memory.db, host, session, folder, started, from_log=True)
        if finished <= conversation.since:
            return
        events = stored_events.of_episode(memory.db, episode.id)
        # A log's events have no times here. The new ones lie between its last finish and this one.
        new = [
            Timed(event, finished if n else conversation.since, folder)
            for n, event in enumerate(events[conversation.filed :])
        ]
        conversation = filing.file(memory, conversation, filing.prepare(memory, conversation, new), episode)
        conversations.update(memory.db, conversation._replace(since=finished, filed=len(events)))


def close(memory: Memory, conversation: Conversation) -> None:
    """Add all that was captured to the episode, and file it into scenes.

    The conversation may go on afterwards. Each batch is a transaction of its own, so that hooks can write in between.
    """
    while not _add_batch(memory, conversation, in_a_hurry=False):
        time.sleep(0 if memory.db.writing else 0.01)


def close_quickly(memory: Memory, conversation: Conversation) -> None:
    """As much of `close` as a hook has time for: the filing, and one batch. If more is left, it stays `stopped`."""
    _add_batch(memory, conversation, in_a_hurry=True)


def _add_batch(memory: Memory, conversation: Conversation, *, in_a_hurry: bool) -> bool:
    """Returns whether nothing is left."""
    db, key = memory.db, f"{conversation.host}:{conversation.session}"
    new = conversations.unfiled(db, conversation)
    unfiled = filing.prepare(memory, conversation, new)
    with memory.change("record", durable=False) as writer:
        conversation, episode = conversations.by_id(db, conversation.id), episodes.by_key(memory, key)
        if conversations.last_captured(db, conversation) is None:
            conversations.update(db, conversation._replace(stopped=None))
            return True
        # An episode that was removed, or has no title yet, may have to be written anew.
        may_be_slow = episode and not (episode.live and Attributes.of(episode).title)
        if in_a_hurry and episode and may_be_slow and stored_events.last_id(db, episode.id)[0] > _BATCH:
            return False
        is_ours = conversations.mark_filed(db, conversation, new)
        batch = conversations.take(db, conversation, _BATCH, _BATCH_TEXT if in_a_hurry else 2 * LONGEST_TURN)
        if not batch and not episode:  # Its first event is too long to index in a hurry, and filing needs the episode.
            conversations.mark_unfiled(db, conversation)
            return False
        if batch:
            told = Episode(batch, source=conversation.session, agent=conversation.host, at=conversation.started)
            episode = episodes.extend(memory, told, key)
            if episode is None:  # It has been forgotten.
                conversations.drop_captured(db, conversation)
        if is_ours and episode and episode.live:
            conversation = filing.file(memory, conversation, unfiled, episode)
            scene = filing.scene_of(memory, conversation)
            if episode.project is None and scene and scene.document:  # It began above the checkout that it works in.
                writer.move(episode, episode.path, scene.document.project)
        is_done = conversations.last_captured(db, conversation) is None
        if is_done and conversation.stopped:
            conversation = conversation._replace(stopped=None, since=conversation.stopped)
        conversations.update(db, conversation)
        return is_done
