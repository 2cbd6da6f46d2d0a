"""Putting a handoff that was written on purpose into a scene."""

import re

from dhee.memory.core import Memory
from dhee.memory.handoffs import handoff
from dhee.memory.handoffs.handoff import Handoff
from dhee.memory.learnings import learnings
from dhee.memory.scenes import cards, choice, evidence, prompts, scenes, subjects
from dhee.memory.scenes.cards import OPEN_BOX, TICKED_BOX
from dhee.memory.scenes.prompts import Prompt
from dhee.memory.scenes.scenes import Scene
from dhee.memory.text import capture
from dhee.store.text import shorten


def scene_for(memory: Memory, report: Handoff) -> Scene | None:
    """The open scene of this branch that a handoff is about. Its author has few words for it, so one may do."""
    here = [scene for scene in scenes.in_view(memory) if scene.is_on_branch_of(memory)]
    told = Prompt("task", " ".join([report.summary[:600], *report.todos]))
    is_terse = len(subjects.of(memory, report.summary)) < 3
    return choice.likest(memory, here, told, list(report.files_touched)) or (
        choice.likest(memory, here, Prompt("task", report.summary, resumes=True), []) if is_terse else None
    )


def take(memory: Memory, scene: Scene | None, report: Handoff, agent: str, at: float) -> Scene:
    """Bring a scene up to date with a handoff, or open one for it. Its lessons are candidates, and stay out."""
    summary = _one_line(report.summary, 900)
    if scene is None:
        scene = scenes.new(memory, prompts.title_of(summary), "", at)
        scene.card.set_facts(Purpose=choice.purpose_for(memory, summary))
    card = scene.card
    card.put(cards.STANDS, [summary])
    card.put(cards.SINCE, [])
    if report.todos:  # They say all that is left.
        ticked = [item for item in card.items(cards.TO_DO, only_ours=True) if item.startswith(TICKED_BOX)]
        card.put(cards.TO_DO, [*ticked, *(OPEN_BOX + _one_line(todo, 300) for todo in report.todos)])
        card.put(cards.NEXT, [])
    card.set_facts(Unfinished="" if report.todos or report.status == "completed" else "the agent paused it")
    evidence.take_decisions(card, [_one_line(decision, 300) for decision in report.decisions], at)
    evidence.take_files(card, [_one_line(file, 300) for file in report.files_touched], None)
    scene.set_state("done" if report.status == "completed" else "open", at, f"{agent} said so")
    scenes.note_work(memory, scene, agent, None, at)
    return scene


def _one_line(text: str, limit: int) -> str:
    return shorten(capture.clean(text), limit)


def adopt(memory: Memory) -> None:
    """Before the branch's handoff is replaced, keep it in a scene if it is in none: it may be hand-written, or old."""
    current = handoff.current(memory) if memory.checkout else None
    if not current or handoff.scene_told_by(memory, current) or current.at < memory.clock() - scenes.IDLE_AFTER:
        return
    agent, status, report = handoff.parse(memory.text(current))
    summary = re.sub(
        r"(?m)^Task: |^The whole (?:episode|card): .*|^## Also open\n+(?:- .*\n?)*|^#+ ", "", report.summary
    )
    if status == "completed" or not summary.strip():
        return
    report = report._replace(summary=summary.strip())
    scene = scene_for(memory, report)
    if scene and scene.at > current.at:  # The scene has gone on since, so only the to-dos may be news.
        scene.card.add(cards.TO_DO, (OPEN_BOX + _one_line(todo, 300) for todo in report.todos), 40)
    else:
        scene = take(memory, scene, report, agent or memory.caller.agent, current.at)
    with memory.change("record") as writer:
        writer.link(scenes.save(memory, scene), learnings.DERIVED_FROM, current)
