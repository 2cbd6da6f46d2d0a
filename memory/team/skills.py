"""A teammate's skill arrives as a candidate. Promoting it is the approval without which it neither runs nor reaches a
host's skills, and it holds for that version alone. There is one copy, which follows the project's first checkout."""

from contextlib import suppress

from dhee.memory.core import Document, Memory, Writer, places
from dhee.memory.core.places import State
from dhee.memory.learnings import learnings, states
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.skills import bundles
from dhee.memory.text.secrets.restore import restored
from dhee.store.checkouts import Mirrored
from dhee.store.entries.log import Entry
from dhee.store.errors import DheeError
from dhee.store.text import fingerprint


def follow(memory: Memory, writer: Writer, checkout: Mirrored, entry: Entry) -> None:
    [version, *rivals] = entry.variants
    body, origin = version.body, learnings.FROM_TEAM + entry.id
    if body.kind != "skill" or rivals:
        return
    copies = (d for d in memory.documents.having("entry", places.LEARNING, checkout.project) if learnings.is_skill(d))
    known = next((copy for copy in copies if LearningAttributes.of(copy).entry == entry.id), None)
    if known is None and not body.deleted and not memory.documents.by_origin(origin, checkout.project):
        known = learnings.add(
            memory,
            learnings.free_name(memory, learnings.stem_for(str(body.extra.get("name") or body.title), skill=True)),
            body.content,
            skill=True,
            project=checkout.project,
            attributes=LearningAttributes(kind="skill", from_project=checkout.project, entry=entry.id),
            marks=[origin],
            origin=origin,
        )
    elif known and not (checkout.is_main and _is_behind(memory, known, body.digest)):
        return
    if known is None:
        return
    own = LearningAttributes.of(known)
    approved = set(own.approved)
    if own.shared and places.state_of(known.path) == "promoted":
        approved.add(own.shared)
    state: State = "archived" if body.deleted else "promoted" if body.digest in approved else "candidate"
    known = states.set_state(memory, known, state)
    if not body.deleted:
        data = learnings.as_skill(body.content + "\n", learnings.name_of(known.path)).encode()
        known = writer.update(known, known, restored(data, memory.documents.read(known)))
        with suppress(DheeError):
            bundles.unpack(memory, writer, known, body.extra.get("files"))
    known = writer.set_attributes(known, LearningAttributes(author=version.author))
    mark_shared(memory, writer, known, body.digest, approved)


def _content(memory: Memory, skill: Document) -> str:
    return fingerprint(repr(sorted(bundles.masked_files(memory, skill).items())).encode()).hex()


def mark_shared(memory: Memory, writer: Writer, skill: Document, digest: str, approved: set[str]) -> Document:
    """Note that the skill is, as it stands, this version of its entry."""
    attributes = LearningAttributes(shared=digest, copy=_content(memory, skill), approved=sorted(approved))
    return writer.set_attributes(skill, attributes)


def _is_behind(memory: Memory, copy: Document, digest: str) -> bool:
    """Whether a copy is to take this version. It no longer follows once it has been rejected, or edited here."""
    own = LearningAttributes.of(copy)
    return own.shared != digest and places.state_of(copy.path) != "rejected" and own.copy == _content(memory, copy)
