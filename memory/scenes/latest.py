"""/handoff/latest.md: the scene last worked on in a branch, and a line for each other open one."""

from dhee.memory.core import Document, Memory, places
from dhee.memory.core.projects import Checkout
from dhee.memory.episodes import HOSTS
from dhee.memory.handoffs import checkpoints, handoff
from dhee.memory.scenes import briefs, cards, choice, handoffs, scenes
from dhee.memory.scenes.scenes import Scene
from dhee.store import paths
from dhee.store.conversations import Conversation
from dhee.store.documents import revisions

_OTHERS = 8


def hand_over(
    memory: Memory, conversation: Conversation, scene: Scene, episode: Document, changed_since: float
) -> Conversation:
    """Write the handoff, unless there is a newer one, or the conversation wrote one and has changed nothing since."""
    path = paths.join(handoff.branch_folder(memory), places.LATEST)
    last = revisions.last_at(memory.db, path)
    if last and last.step.at <= memory.clock():  # One that was written while the clock was ahead holds nothing back.
        # What it ran in its own shell goes by the user's name, so only another host's name rules a checkpoint out.
        is_anothers = last.step.agent in HOSTS and last.step.agent != conversation.host
        is_automatic = last.step.action == "record"
        if not is_automatic and not is_anothers and last.step.at >= conversation.since:
            conversation = conversation._replace(checkpoint=last.id)
        current = memory.documents.at(path)
        if (current.at if current and is_automatic else last.step.at) > scene.at:
            return conversation
    if not last or last.id != conversation.checkpoint or changed_since > last.step.at:
        handoffs.adopt(memory)
        _write(memory, scene, conversation.host, episode.path)
    return conversation


def refresh(memory: Memory, scene: Scene) -> None:
    """Write a handoff again that tells of this scene, which has changed without a turn of work."""
    project = places.project_name(scene.path)
    own = memory.standing_in(Checkout(project, branch=scene.branch)) if project and scene.branch else memory
    for place in (own, memory) if memory.checkout and not scene.is_on_branch_of(memory) else (own,):
        current = handoff.current(place)
        told = memory.documents.by_uid(handoff.scene_told_by(place, current) or "") if current else None
        if not (current and told and told.live and scene.document):
            continue
        if told.id == scene.document.id or f"/{scene.document.name}  " in memory.text(current):
            first = Scene(memory, told)
            agent = first.card.fact("Updated").rpartition("by ")[2]
            _write(place, first, agent, next(iter(first.card.items(cards.EPISODES)[-1:]), ""))


def _write(memory: Memory, scene: Scene, agent: str, episode: str) -> None:
    others = [other for other in choice.by_worth(memory, scenes.in_view(memory)) if other.path != scene.path]
    lists = {
        "To do": scene.card.open_items(),
        "Also open": [f"{other.path}  {briefs.one_line(other)}" for other in others[:_OTHERS]],
    }
    parts = [part for part in (*briefs.essentials(scene), *briefs.details(scene)) if not part.startswith("To do: ")]
    parts += [f"## {name}\n\n" + "\n".join(f"- {item}" for item in items) for name, items in lists.items() if items]
    text = "\n\n".join([*parts, f"The whole card: {scene.path}\n{handoff.episode_line(episode)}"])
    path = paths.join(handoff.branch_folder(memory), places.LATEST)
    status = "written when it stopped" if scene.state == "open" else {"done": "completed"}.get(scene.state, scene.state)
    with memory.change("record", durable=False):
        checkpoints.write(
            memory, path, handoff.page(path, scene.at, agent, status, text), "", at=scene.at, scene=scene.document
        )
