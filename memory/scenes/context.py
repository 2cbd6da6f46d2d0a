"""The scenes that an agent is told of: at its start, and when a prompt asks for one."""

import re
from collections.abc import Generator, Iterator

from dhee.memory.core import Memory
from dhee.memory.core.pieces import Need, Piece
from dhee.memory.scenes import briefs, cards, scenes
from dhee.memory.scenes.scenes import Scene
from dhee.store import conversations, times
from dhee.store.text import plural, shorten

_OTHERS = 8


def offer(memory: Memory, need: Need) -> Iterator[Piece]:
    conversation = conversations.find(memory.db, *need.speaker) if need.speaker else None
    document = memory.documents.by_id(conversation.scene) if conversation and conversation.scene else None
    own = Scene(memory, document) if document and document.live else None
    if need.task and (yield from _asked_for(memory, need, own)):
        return
    if not need.is_start:
        return
    if own and conversation:
        # It has compacted, or is a sub-agent. One that was resumed has its turns in view, and lacks only others' work.
        if not need.is_resumed or not own.card.fact("Updated").endswith(f"by {conversation.host}"):
            yield from _card(own, 10.0)
    elif not (conversation and conversation.summary):  # Otherwise it has had turns, and they were part of no work.
        yield from _at_a_fresh_start(memory)


def _at_a_fresh_start(memory: Memory) -> Iterator[Piece]:
    from dhee.memory.scenes import choice, upkeep

    lately = memory.clock() - upkeep.JUST_FINISHED
    ranked = [s for s in choice.by_worth(memory, scenes.in_view(memory)) if s.at > lately or not choice.is_settled(s)]
    done = scenes.in_view(memory, "done")
    finished = [s for s in done if s.at > lately and s.card.uncommitted() and s.is_on_branch_of(memory)][:1]
    merged = [scene for scene in done if choice.left_at_merge(scene)][:2]
    if not ranked and memory.checkout and memory.checkout.parent:
        memory = memory.standing_in(memory.checkout.parent)
        ranked = choice.by_worth(memory, scenes.in_view(memory))
    first = next((scene for scene in ranked if scene.is_on_branch_of(memory)), None)
    if finished and (first is None or (first.card.fact("Left") and first.at < finished[0].at)):
        first = finished[0]
    if first:
        yield from _card(first, 10.0)
    for number, scene in enumerate([other for other in (*finished, *ranked, *merged) if other is not first][:_OTHERS]):
        label = "Also open" if scene.state == "open" else "Finished, and not committed"
        if scene in merged:
            label = f"Merged with {plural(len(choice.left_at_merge(scene)), 'to-do')} left"
        assert scene.document
        yield Piece(
            scene.document, 0, f"{label}: {briefs.one_line(scene)}", (9.0 if number < 3 else 6.5) - number / 100
        )


def _card(scene: Scene, score: float) -> Iterator[Piece]:
    """The essentials come before all else, and the details after the reminders."""
    assert scene.document
    essentials = [briefs.head(scene), *briefs.essentials(scene)]
    for number, text in enumerate([*essentials, *briefs.details(scene)]):
        is_optional = number >= len(essentials) or text.startswith("Then asked")
        yield Piece(scene.document, number, text, score - (3 if is_optional else 0) - number / 100)


def _asked_for(memory: Memory, need: Need, own: Scene | None) -> Generator[Piece, None, bool]:
    """Yield the scene that a prompt names, or the work of the time that it asks about. Returns False if none."""
    task = need.task[:300]
    if re.search(r"(?i)\b(?:did|have|were|was) (?:we|i|you)\b|\bhappened\b", task):
        from dhee.memory.scenes import timeline
        from dhee.memory.search import dates

        if span := dates.named_in(task, need.now):
            worked = timeline.work_in(memory, scenes.callers_project(memory), span.start, span.end)
            for number, (scene, entries) in enumerate(worked[-5:]):
                assert scene.document
                said = [shorten(" ".join(scene.card.items(cards.STANDS)), 160)] if scene.at < span.end else []
                outcomes = timeline.outcomes(entry for entry in entries if entry.what != "opened")
                told = f"{times.local_day(entries[0].at)}: {scene.title}. {'; '.join([*outcomes, *said])}"
                yield Piece(scene.document, 0, told.strip(), 5.0 + number / 100)
            return bool(worked)
    others = [scene for scene in scenes.in_view(memory) if not own or scene.path != own.path]
    if not others and not memory.documents.has_any_below(scenes.folder_of(scenes.callers_project(memory))):
        return False
    from dhee.memory.scenes import choice, prompts, subjects

    prompt = prompts.read(need.task)
    if prompt.resumes:  # Only this brings finished or idle work. Likeness alone does not.
        others += [s for s in choice.named_by(memory, prompt) if s.path not in (k.path for k in (*others, own) if k)]
    found = choice.likest(memory, others, prompt, []) if prompt.sort in ("task", "question") else None
    if found and own and choice.likeness(memory, own, prompt, []) >= choice.likeness(memory, found, prompt, []):
        found = None
    if not (found or own or need.is_start) and prompt.resumes and not subjects.of(memory, prompt.text):
        found = next((scene for scene in choice.by_worth(memory, others) if scene.is_on_branch_of(memory)), None)
    if found:
        # What is only alike gives way to the notes and lessons that a search finds.
        yield from _card(found, 10.0 if prompt.resumes or need.is_start else 0.3)
    return bool(found)
