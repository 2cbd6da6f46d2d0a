"""The handoff that is written for an agent which stops without a checkpoint."""

import json
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from dhee.memory.core import Memory, places
from dhee.memory.episodes import HOSTS
from dhee.memory.handoffs import checkpoints, handoff
from dhee.memory.learnings import learnings
from dhee.memory.text import tools
from dhee.store import paths
from dhee.store.conversations import Conversation
from dhee.store.documents import revisions
from dhee.store.events import Event
from dhee.store.search import terms
from dhee.store.text import shorten

_REMEMBERED = 50  # files, and failing commands


class Summary(NamedTuple):
    """What a handoff says of a conversation. It is kept from stop to stop, so that each reads only the new events."""

    task: str = ""
    last_asked: str = ""
    last_said: str = ""
    files: Sequence[str] = ()
    failing: Sequence[tuple[str, int]] = ()  # the commands whose last run failed, with their exit codes
    has_worked: bool = False

    def after(self, events: Sequence[Event]) -> "Summary":
        task, asked, said = self.task, self.last_asked, self.last_said
        files, failing = dict.fromkeys(self.files), dict(self.failing)
        kinds = {tool: (tools.is_edit(tool), tools.is_shell(tool)) for tool in {event.tool for event in events}}
        for role, text, tool, _, code in events:
            is_edit, is_shell = kinds[tool]
            if role == "user" and not terms.is_small_talk(text[:300]):
                task, asked = (task, _ends(text)) if task else (_ends(text), "")
            elif role == "assistant":
                said = shorten(text, 700)
            elif is_edit and not code:
                files |= dict.fromkeys(_files(text))
            elif is_shell and code and not text.startswith("dhee "):
                failing[text] = code
            elif is_shell:
                failing.pop(text, None)
        has_worked = self.has_worked or any(kinds)
        return Summary(task, asked, said, [*files][-_REMEMBERED:], [*failing.items()][-_REMEMBERED:], has_worked)

    def dumps(self) -> str:
        return json.dumps(self)

    @classmethod
    def loads(cls, text: str | None) -> "Summary | None":
        return cls._make(json.loads(text)) if text else None


def _ends(prompt: str) -> str:
    """A long prompt is mostly something pasted, and the question stands before or after that."""
    return shorten(prompt, 280) if len(prompt) < 2000 else f"{shorten(prompt, 130)} {' '.join(prompt[-150:].split())}"


def hand_over(memory: Memory, conversation: Conversation, summary: Summary, episode: str, at: float) -> Conversation:
    """Write the handoff of an agent that stopped `at` that time, unless it wrote one itself or there is a newer one."""
    memory.own_project()
    path = paths.join(handoff.branch_folder(memory), places.LATEST)
    last = revisions.last_at(memory.db, path)
    if last and last.step.at <= memory.clock():  # One that was written while the clock was ahead holds nothing back.
        # What it ran in its own shell goes by the user's name, so only another host's name rules a checkpoint out.
        is_anothers = last.step.agent in HOSTS and last.step.agent != conversation.host
        is_automatic = last.step.action == "record"
        if not is_automatic and not is_anothers and last.step.at >= conversation.since:
            conversation = conversation._replace(checkpoint=last.id)
        current = memory.documents.at(path)
        if (current.at if current and is_automatic else last.step.at) > at:
            return conversation
    if (last and last.id == conversation.checkpoint) or not (summary.task or summary.has_worked):
        return conversation
    root = (memory.checkout and memory.checkout.root) or conversation.folder
    proposed = [memory.text(found) for found in learnings.candidates(memory) if found.at >= conversation.started][-20:]
    text = "\n\n".join([*(_without(part, proposed) for part in _parts(summary, root)), handoff.episode_line(episode)])
    checkpoints.write(
        memory, path, handoff.page(path, at, conversation.host, "written when it stopped", text), "", at=at
    )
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


def _parts(summary: Summary, root: str) -> list[str]:
    files = [os.path.relpath(file, root) if paths.within(file, root) else file for file in summary.files[-12:]]
    parts = {
        "Task": summary.task,
        "Last asked": summary.last_asked,
        "Last said": summary.last_said,
        "Files changed": shorten(", ".join(files), 400),
        "Failed when last run": "; ".join(
            f"`{shorten(line, 120)}` (exit {code})" for line, code in summary.failing[-2:]
        ),
    }
    return [f"{name}: {text}" for name, text in parts.items() if text]


def _files(tool_input: str) -> list[str]:
    patched = re.findall(r"(?m)^\*\*\* (?:Update|Add|Delete) File: (.+)", tool_input)
    return patched or re.findall(r"^[^\s{]*[./][^\s]+$", tool_input.partition("\n")[0])
