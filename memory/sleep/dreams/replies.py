"""An LLM's reply, checked before any of it is believed."""

import json
from collections.abc import Set
from typing import NamedTuple

from dhee.memory.commands.anatomy import anatomy
from dhee.memory.commands.command import HostCommand, from_line
from dhee.memory.text import capture
from dhee.store.text import shorten

_MOST = 3
_LONGEST = 4000
_MOST_STEPS = 12


class Dreamt(NamedTuple):
    title: str
    text: str
    steps: tuple[HostCommand, ...]


def parse(reply: str, seen: Set[str]) -> list[Dreamt]:
    """`seen` has the heads of the commands that it was shown. Raises ValueError with what is wrong."""
    try:
        whole = json.JSONDecoder().raw_decode(reply, reply.index("{"))[0]  # Models wrap it in a fence, or in words.
    except (ValueError, RecursionError):
        raise ValueError("it is not JSON") from None
    items = whole.get("learnings")
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ValueError("it has no list of learnings")
    sound, faults = [], []
    for item in items[:_MOST]:
        try:
            sound.append(_learning(item, seen))
        except ValueError as fault:
            faults.append(fault)
    if faults and not sound:
        raise faults[0]
    return sound


def _learning(item: dict[str, object], seen: Set[str]) -> Dreamt:
    title, text, lines = item.get("title"), item.get("text"), item.get("steps") or []
    if not isinstance(title, str) or not isinstance(text, str) or not title.strip() or not text.strip():
        raise ValueError("a learning lacks its title or its text")
    if len(text) > _LONGEST or "```" in text:
        raise ValueError("a learning is too long, or holds a code block")
    if not isinstance(lines, list) or len(lines) > _MOST_STEPS or not all(isinstance(line, str) for line in lines):
        raise ValueError("`steps` is not a short list of commands")
    try:
        steps = tuple(from_line(" ".join(capture.clean(line).split())) for line in lines)
    except ValueError as error:
        raise ValueError(f"a step is no plain command: {error}") from None
    if invented := [head for step in steps if (head := anatomy(step).head) not in seen]:
        raise ValueError(f"a step runs `{shorten(invented[0], 40)}`, which it was not shown")
    return Dreamt(shorten(capture.clean(title), 100), capture.clean(text).strip(), steps)
