"""The handoff that is written for an agent which stops without a checkpoint."""

import os
import re

from dhee.memory import handoff, learnings, places
from dhee.memory.agents import HOSTS
from dhee.memory.core import Memory
from dhee.memory.text import tools
from dhee.store import paths
from dhee.store.conversations import Conversation
from dhee.store.documents import revisions
from dhee.store.events import Event
from dhee.store.search import terms
from dhee.store.text import shorten


def hand_over(memory: Memory, conversation: Conversation, events: list[Event], episode: str) -> Conversation:
    memory.own_project()
    path = paths.join(handoff.branch_folder(memory), places.LATEST)
    last = revisions.last_at(memory.db, path)
    # What it ran in its own shell goes by the user's name, so only another host's name rules a checkpoint out.
    is_anothers = last and last.step.agent in HOSTS and last.step.agent != conversation.host
    if last and last.step.door != "hook" and last.step.at >= conversation.since and not is_anothers:
        conversation = conversation._replace(checkpoint=last.id)
    asked = [event.text for event in events if event.role == "user" and not terms.is_small_talk(event.text[:300])]
    if (last and last.id == conversation.checkpoint) or not (asked or any(event.tool for event in events)):
        return conversation
    root = (memory.checkout and memory.checkout.root) or conversation.folder
    proposed = [memory.text(found) for found in learnings.candidates(memory) if found.at >= conversation.started][-20:]
    told = [_without(part, proposed) for part in _summary(asked, events, root)]
    text = "\n\n".join([*told, f"The whole episode: {episode}"])
    page = handoff.page(path, memory.clock(), conversation.host, "written when it stopped", text)
    handoff.write(memory, path, page, "")
    return conversation


def _without(part: str, candidates: list[str]) -> str:
    """An agent tells what it has proposed, in its own words, and a candidate must reach no other agent."""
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
    edited = [file for e in events if tools.is_edit(e.tool) and not e.exit for file in _files(e.text)]
    files = [os.path.relpath(file, root) if paths.within(file, root) else file for file in dict.fromkeys(edited)]
    outcomes = {event.text: event for event in events if tools.is_shell(event.tool) and "dhee " not in event.text[:5]}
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
