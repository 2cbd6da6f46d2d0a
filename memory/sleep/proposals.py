"""How a stage proposes. What was proposed once is known by its key ever after, whatever became of it."""

from collections.abc import Sequence
from typing import NamedTuple

from dhee.memory.core import Document, kind_of, places
from dhee.memory.learnings import learnings
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.search import retention
from dhee.memory.sleep.state import Sleep
from dhee.memory.text import capture
from dhee.store.text import fingerprint, plural


class Proposal(NamedTuple):
    key: str
    kind: str
    name: str  # the words that it is named by
    text: str
    sources: Sequence[Document]  # episodes, or the learnings that it was made from
    is_habit: bool = False  # it is about scripts that agents write for themselves


def _origin(sleep: Sleep, key: str) -> str:
    return f"sleep:{sleep.stage}:{fingerprint(key.encode()).hex()}"


def known(sleep: Sleep, project: int | None, key: str) -> Document | None:
    """The learning that was proposed under this key, even if it has been made global since."""
    own, wider = (sleep.memory.documents.by_origin(_origin(sleep, key), owner) for owner in (project, None))
    return own or (wider if wider and LearningAttributes.of(wider).from_project == project else None)


def offer(sleep: Sleep, project: int | None, proposal: Proposal) -> Document | None:
    """Make it a candidate, or add its sources to the one that it is already. Nothing, if it was turned down."""
    memory, origin, text = sleep.memory, _origin(sleep, proposal.key), capture.clean(proposal.text)
    sources = list({source.id: source for source in proposal.sources}.values())
    noun = places.EPISODE if all(kind_of(source).has_events for source in sources) else "source"
    with memory.change("propose", f"{sleep.stage}, from {plural(len(sources), noun)}", durable=False) as writer:
        learning = known(sleep, project, proposal.key)
        if learning and (not learning.live or places.state_of(learning.path) == "rejected"):
            return None
        is_new = learning is None
        if learning is None:
            skill = proposal.kind == "skill"
            stem = learnings.stem_for(f"{memory.project_name(project) or ''} {proposal.name}", skill=skill)
            attributes = LearningAttributes(
                kind=proposal.kind, from_project=project, stage=sleep.stage, habit=proposal.is_habit or None
            )
            name = learnings.free_name(memory, stem)
            learning = learnings.add(
                memory, name, text, skill=skill, project=project, attributes=attributes, marks=[origin], origin=origin
            )
            if learning is None:
                return None
        added = sum(writer.link(learning, learnings.DERIVED_FROM, source) for source in sources)
        if is_new:
            sleep.note("proposed", learning, learnings.title_of(memory, learning))
        elif added:
            retention.note_evidence(memory, learning)
            sleep.note("supported", learning, f"by {plural(added, f'more {noun}')}")
        return learning


def revise(sleep: Sleep, learning: Document, text: str, action: str, detail: str) -> None:
    """Give a learning a new text, unless someone has edited it, or a person approved it behind a closed gate."""
    memory = sleep.memory
    is_open = places.state_of(learning.path) != "promoted" or memory.settings.gate == "open"
    if is_open and not learnings.is_written_by_hand(memory, learning):
        with memory.change("revise", detail, durable=False) as writer:
            if memory.documents.by_id(learning.id) == learning:
                writer.update(learning, learning, text.encode())
                sleep.note(action, learning, detail)


def code(text: str) -> str:
    """Inline code that stays inline, whatever it holds."""
    text = " ".join(text.split())
    return f"`` {text} ``" if "`" in text else f"`{text}`"
