"""A checkpoint: it goes to a scene, and is written as the branch's handoff."""

from collections.abc import Sequence

from dhee.memory.core import Document, Memory
from dhee.memory.episodes import HOSTS
from dhee.memory.episodes.conversations import close
from dhee.memory.handoffs import checkpoints
from dhee.memory.handoffs.checkpoints import Saved
from dhee.memory.handoffs.handoff import Handoff
from dhee.memory.learnings import learnings
from dhee.memory.scenes import cards, choice, handoffs, scenes, work_trees
from dhee.memory.scenes.filing import Thread
from dhee.memory.scenes.prompts import Prompt
from dhee.memory.scenes.scenes import Scene
from dhee.store import conversations
from dhee.store.conversations import Conversation
from dhee.store.errors import NotFound, UsageError
from dhee.store.text import suggestion

_MID_TURN = 1800  # seconds without an event, after which a turn is taken to be over


def checkpoint(
    memory: Memory, report: Handoff, name: str | None, must_end: bool, remember_to: str | None, triggers: Sequence[str]
) -> tuple[Saved, str]:
    """Returns what was written, and the path of the scene."""
    writers, tree = _running(memory), work_trees.look(memory, memory.checkout, memory.clock())
    with memory.change("checkpoint"):
        handoffs.adopt(memory)
        scene = _choose(memory, report, name, writers) or (_only_open(memory) if must_end else None)
        scene = handoffs.take(memory, scene, report, memory.caller.agent, memory.clock())
        if tree:
            work_trees.take_tests(scene.card, tree)
        card = scenes.save(memory, scene, name=(name or "").rpartition("/")[2])
        saved = checkpoints.checkpoint(memory, report, remember_to, triggers, card, scene.card.fact("Tests"))
        _finish(memory, scene, saved.episode, writers)
    return saved, scene.path


def _running(memory: Memory) -> list[Conversation]:
    """File what the conversations that may be making this checkpoint have done so far, and return them."""
    agent, found = memory.caller.agent, []
    for conversation in conversations.with_unfiled(memory.db, memory.clock() - _MID_TURN, 5):
        if agent not in HOSTS or agent == conversation.host:
            own = memory.acting_as(conversation.host).standing_in(
                memory.outside.locate(conversation.folder), conversation.folder
            )
            close(own, conversation)
            found.append(conversations.by_id(memory.db, conversation.id))
    return found


def _choose(memory: Memory, report: Handoff, name: str | None, writers: list[Conversation]) -> Scene | None:
    """The scene that was named, that of the conversation which makes the checkpoint, or the one that it is about."""
    if name is not None:
        return _named(memory, name, is_ending=report.status == "completed")
    here = [scene for scene in scenes.in_view(memory) if scene.is_on_branch_of(memory)]
    own = [s for c in writers for s in here if s.document and s.document.id == c.scene]
    about = handoffs.scene_for(memory, report)
    if about and (not own or about.path in (scene.path for scene in own)):
        return about
    # A person at another terminal has the same name as an agent's own shell, so there the words must fit too.
    told = Prompt("task", " ".join([report.summary, *report.todos]))
    is_theirs = memory.caller.agent in HOSTS or any(Thread.of(writer).asks_nothing for writer in writers)
    fitting = [scene for scene in own if is_theirs or choice.is_related(memory, scene, told)]
    return fitting[0] if fitting else about


def _only_open(memory: Memory) -> Scene | None:
    """What `--done` ends if the summary fits no scene."""
    here = [scene for scene in scenes.in_view(memory) if scene.is_on_branch_of(memory)]
    if here[1:]:
        names = ", ".join(scene.path.rpartition("/")[2].removesuffix(".md") for scene in here[:8])
        raise UsageError(f"several scenes are open, and the summary fits none; give --scene with one of: {names}")
    return here[0] if here else None


def _named(memory: Memory, name: str, *, is_ending: bool) -> Scene | None:
    short = name.rpartition("/")[2]
    if not short.strip():
        raise UsageError("--scene needs a name; `ls /scenes/open` lists them")
    document = scenes.named(memory, short) or scenes.named(memory, scenes.name_for(short))
    if document is None and is_ending:
        known = [scene.path.rpartition("/")[2].removesuffix(".md") for scene in scenes.in_view(memory)]
        raise NotFound(name, f"no scene has this name{suggestion(short, known) or '; `ls /scenes/open` lists them'}")
    return Scene(memory, document) if document else None


def _finish(memory: Memory, scene: Scene, episode: Document | None, writers: list[Conversation]) -> None:
    """Tie the scene to the checkpoint's episode, and keep the turn's closing message from replacing the summary."""
    if episode and scene.document:
        scene.card.add(cards.EPISODES, [episode.path], 20)
        with memory.change("checkpoint") as writer:
            writer.link(scenes.save(memory, scene), learnings.DERIVED_FROM, episode)
    for conversation in (conversations.by_id(memory.db, writer.id) for writer in writers):
        if scene.document and conversation.scene == scene.document.id:
            conversations.update(memory.db, Thread.of(conversation)._replace(has_checkpoint=True).kept_in(conversation))
