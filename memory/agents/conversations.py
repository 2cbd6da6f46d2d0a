"""A conversation becomes one episode, whether hooks captured it, its log was imported, or both."""

import os
import re
from collections import defaultdict, deque

from dhee.memory import episodes, handoff, learnings, places
from dhee.memory.agents import HOSTS
from dhee.memory.agents.capturing import trimmed
from dhee.memory.core import Memory
from dhee.memory.episodes import Episode, Recorded
from dhee.store import conversations, paths, times
from dhee.store import events as stored_events
from dhee.store.conversations import Conversation
from dhee.store.documents import revisions
from dhee.store.events import Event
from dhee.store.text import shorten

ABANDONED_AFTER = 3600.0  # seconds; a host that crashes sends no last event
_EDITS = r"(?i)edit|write|patch|replace"


def _known_events(memory: Memory, host: str, session: str) -> list[Event]:
    known = episodes.by_key(memory, f"{host}:{session}")
    return stored_events.of_episode(memory.db, known.id) if known and known.live else []


def _record(memory: Memory, host: str, session: str, at: float, events: list[Event]) -> Recorded:
    return episodes.record(memory, Episode(events, source=session, agent=host, at=at), key=f"{host}:{session}")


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
        # Under the host's own name, the row would say that its hooks run.
        conversation = conversations.ensure(memory.db, f"{host} log", session, folder, started)
        if finished <= conversation.since:
            return
        last = revisions.last_at(memory.db, paths.join(handoff.branch_folder(memory), places.LATEST))
        if last is None or last.step.at <= finished:  # A log may be read long after, when the work has moved on.
            events = stored_events.of_episode(memory.db, episode.id)
            conversation = _hand_over(memory, conversation._replace(host=host), events, episode.path)
        conversations.update(memory.db, conversation._replace(since=finished))


def close(memory: Memory, conversation: Conversation, *, hand_over: bool = True) -> None:
    """Add what was captured to the episode, and say where the work stands. The conversation may go on afterwards."""
    host, session = conversation.host, conversation.session
    with memory.change("record", durable=False):
        captured = conversations.take(memory.db, conversation)
        if not captured:
            return
        events = _known_events(memory, host, session) + captured
        episode = _record(memory, host, session, conversation.started, events).document
        if episode and hand_over:
            conversation = _hand_over(memory, conversation, events, episode.path)
        conversations.update(memory.db, conversation._replace(since=memory.clock()))


def _hand_over(memory: Memory, conversation: Conversation, events: list[Event], episode: str) -> Conversation:
    from dhee.store.search import terms

    memory.own_project()
    path = paths.join(handoff.branch_folder(memory), places.LATEST)
    last = revisions.last_at(memory.db, path)
    # What it ran in its own shell goes by the user's name, so only another host's name rules a checkpoint out.
    is_anothers = last and last.step.agent in HOSTS and last.step.agent != conversation.host.partition(" ")[0]
    if last and last.step.door != "hook" and last.step.at >= conversation.since and not is_anothers:
        conversation = conversation._replace(checkpoint=last.id)
    asked = [event.text for event in events if event.role == "user" and not terms.is_small_talk(event.text[:300])]
    if (last and last.id == conversation.checkpoint) or not (asked or any(event.tool for event in events)):
        return conversation
    root = (memory.checkout and memory.checkout.root) or conversation.folder
    proposed = [memory.text(found) for found in learnings.candidates(memory) if found.at >= conversation.started][-20:]
    told = [_without(part, proposed) for part in _summary(asked, events, root)]
    text = "\n\n".join([*told, f"The whole episode: {episode}"])
    head = f"{handoff.heading(path)}{times.iso(memory.clock())}, by {conversation.host}, written when it stopped"
    handoff.write(memory, path, f"{head}\n\n{text}\n".encode(), "")
    return conversation


def _without(part: str, candidates: list[str]) -> str:
    """An agent tells what it has proposed, in its own words, and a candidate must reach no other agent."""
    from dhee.store.search import terms

    label, _, text = part.partition(": ")
    lessons = [words for lesson in candidates if (words := set(terms.content_words(lesson)))]

    def retells(sentence: str) -> bool:
        words = set(terms.content_words(sentence))
        return any(
            len(words & lesson) >= max(min(3, len(lesson)), min(len(words), len(lesson)) / 2) for lesson in lessons
        )

    sentences = re.split(r"(?<=[.!?。]) ", text)
    return f"{label}: " + " ".join("[on a candidate]" if retells(sentence) else sentence for sentence in sentences)


def _summary(asked: list[str], events: list[Event], root: str) -> list[str]:
    said = next((event.text for event in reversed(events) if event.role == "assistant"), "")
    edited = [file for e in events if e.tool and re.search(_EDITS, e.tool) and not e.exit for file in _files(e.text)]
    files = [os.path.relpath(file, root) if paths.within(file, root) else file for file in dict.fromkeys(edited)]
    outcomes = {event.text: event for event in events if event.tool == "bash" and "dhee " not in event.text[:5]}
    failing = [event for event in outcomes.values() if event.exit][-2:]
    parts = {
        "Task": shorten(asked[0], 280) if asked else "",
        "Last asked": shorten(asked[-1], 280) if asked[1:] else "",
        "Last said": shorten(said, 700),
        "Files changed": shorten(", ".join(files[-12:]), 400),
        "Failed when last run": "; ".join(f"`{shorten(event.text, 120)}` (exit {event.exit})" for event in failing),
    }
    return [f"{name}: {text}" for name, text in parts.items() if text]


def _files(tool_input: str) -> list[str]:
    patched = re.findall(r"(?m)^\*\*\* (?:Update|Add|Delete) File: (.+)", tool_input)
    return patched or re.findall(r"^[^\s{]*[./][^\s]+$", tool_input.partition("\n")[0])
