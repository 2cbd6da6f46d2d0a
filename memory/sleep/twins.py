"""Lessons from the step at which a failed episode left the path of a successful one with the same task."""

import difflib
import itertools
from collections import defaultdict

from dhee.memory.commands.anatomy import EDIT, SETUP, WORK
from dhee.memory.learnings import drift
from dhee.memory.sleep import proposals, topics
from dhee.memory.sleep.proposals import Proposal, code
from dhee.memory.sleep.state import Replayed, Sleep
from dhee.store.text import shorten

_MOST = 5  # for one project in one sleep, by priority


def run(sleep: Sleep) -> None:
    for project, group in sleep.by_project():
        words = {r.episode.id: drift.words_of(sleep.memory, r.trace.task) for r in group if r.succeeded is not None}
        passed: dict[str, list[Replayed]] = defaultdict(list)
        for success in (r for r in group if r.succeeded and len(words[r.episode.id]) > 1):
            for topic in topics.of_task(words[success.episode.id]):
                passed[topic].append(success)
        found = []
        for failed in (r for r in group if r.succeeded is False):
            own = words[failed.episode.id]
            near = sorted((r for topic in topics.of_task(own) for r in passed[topic]), key=lambda r: -r.priority)
            alike = {drift.likeness(own, words[r.episode.id]): r for r in near}
            twin = alike[max(alike)] if max(alike, default=0) >= topics.SAME_TASK else None
            if twin and (failed.fresh or twin.fresh) and (proposal := _proposal(failed, twin)):
                found.append(proposal)
            if len(found) == _MOST:
                break
        for proposal in found:
            proposals.offer(sleep, project, proposal)


def _path(replayed: Replayed) -> list[str]:
    """What it did, each step as it would be told."""
    steps = (
        f"edited {code(run.command.argv[0])}" if run.role == EDIT else f"ran {code(shorten(run.command.line, 160))}"
        for run in replayed.trace.runs
        if run.literal and run.command.argv[0] and run.role in (EDIT, SETUP, WORK)
    )
    return [step for step, _ in itertools.groupby(steps)]


def _proposal(failed: Replayed, twin: Replayed) -> Proposal | None:
    bad, good = _path(failed), _path(twin)
    for _, bad_start, bad_end, good_start, good_end in difflib.SequenceMatcher(None, bad, good, False).get_opcodes():
        wrong = next((step for step in bad[bad_start:bad_end] if step not in good), None)
        right = next((step for step in good[good_start:good_end] if step not in bad), None)
        if not (wrong or right) or not bad or not good:
            continue
        task = shorten(twin.trace.task, 100)
        common = f"Both {good[good_start - 1]}. Then the" if good_start else "At the start, the"
        body = (
            f"# Where a failed attempt went astray: {task}\n\n{common} attempt that succeeded {right or 'went on'}, "
            f"and the one that failed {wrong or 'did not'}.\n"
        )
        return Proposal(repr((wrong, right)), "contrast", f"astray {task}", body, [failed.episode, twin.episode])
    return None
