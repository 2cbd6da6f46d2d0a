"""The commands in a learning. They stand in its own text, so what a reviewer reads is what is tried and run.

A lesson names them in its front matter, as `run` or `first`. A skill has them in a code block under `## Steps`.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from dhee.memory.commands.anatomy import anatomy
from dhee.memory.commands.command import HostCommand, from_line
from dhee.memory.core import Document, Memory, places
from dhee.memory.learnings import learnings
from dhee.memory.text import markdown


class Advice(NamedTuple):
    steps: tuple[HostCommand, ...]
    errors: list[str]
    prepares: bool  # its steps come before the command that failed, and not in its place


def of(memory: Memory, learning: Document) -> Advice:
    """What a learning advises. It has no steps if it names none, or they need a shell."""
    matter = markdown.front_matter(memory.text(learning))
    lines = matter.texts("run") or matter.texts("first")
    steps: tuple[HostCommand, ...] = ()
    with suppress(ValueError):
        steps = tuple(map(from_line, step_lines(matter.body) if learnings.is_skill(learning) else lines))
    return Advice(steps, matter.texts("errors"), bool(lines) and not matter.texts("run"))


def was_rejected(memory: Memory, project: int | None, steps: Sequence[HostCommand]) -> bool:
    """Whether a learning that advises these commands has been turned down."""
    heads = [anatomy(step).head for step in steps]
    rejected = memory.documents.below(places.STATES["rejected"], places.LEARNING)
    advised = (of(memory, learning).steps for learning in rejected if learning.project in (None, project))
    return bool(heads) and any([anatomy(step).head for step in others] == heads for others in advised)


def section(body: str, heading: str) -> str:
    """What stands under a heading. A comment in a code block is no heading."""
    found = re.search(rf"(?ims)^#+ +{heading}:? *\n((?:^ *```.*?^ *```|(?!^#+ ).)*)", body[:100_000])
    return found[1] if found else ""


def step_lines(body: str) -> list[str]:
    blocks = re.findall(r"(?ms)^ *```(?:sh|bash|shell|zsh)? *\n(.*?)^ *```", section(body, "Steps"))
    lines = (line.strip().removeprefix("$ ") for line in "".join(blocks).replace("\\\n", " ").splitlines())
    return [line for line in lines if line and not line.startswith("#")]
