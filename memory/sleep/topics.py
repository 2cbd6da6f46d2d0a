"""What an episode is about: its errors, its commands and its task.

A new episode is compared only with the latest that share one of these with it, so a sleep costs what is new, and a rare
error still finds its like however long ago that was.
"""

import math
import re

from dhee.memory.commands import anatomy, templates
from dhee.memory.commands.anatomy import SETUP, WORK
from dhee.memory.skills import macros
from dhee.memory.sleep.traces import Run, Trace
from dhee.memory.text.errors import plain

SAME_TASK = 0.85  # how alike the words of two tasks are
ERROR, TASK = "error ", "task "


def of_trace(trace: Trace) -> set[str]:
    steps = [run for run in trace.runs if is_step(run)]
    errors = {ERROR + plain(run.error) for run in trace.runs if run.error}
    return errors | {of_step(step_name(run)) for run in steps} | {of_success(step_name(r)) for r in steps if r.worked}


def of_step(name: str) -> str:
    return f"runs {family(name)}"


def of_success(name: str) -> str:
    return f"works {family(name)}"


def of_task(words: frozenset[str]) -> set[str]:
    """The longest words. Two tasks that are the same lack so few of each other's that they share one of these."""
    may_lack = math.floor(len(words) * (1 - SAME_TASK**2))
    return {TASK + word for word in sorted(words, key=lambda word: (-len(word), word))[: may_lack + 1]}


def is_step(run: Run) -> bool:
    """Whether it can be part of a routine."""
    chore = run.role == SETUP and " " not in step_name(run)  # mkdir, touch, source and the like
    return run.literal and run.role in (WORK, SETUP) and not chore and not macros.needs_shell(run.command)


def step_name(run: Run) -> str:
    """A tool is another routine in another folder. A script's own path says where it is."""
    head, _, script, _ = anatomy.anatomy(run.command)
    return f"{head} in {templates.whereabouts(run.command)}" if run.command.folder and not script else head


def family(name: str) -> str:
    """The same for `pytest` and `python -m pytest`."""
    return re.sub(r"^(?:\S+ -m|npx) ", "", name)
