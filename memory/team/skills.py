"""A teammate's skill arrives as a candidate. Promoting it is the approval without which it neither runs nor reaches a
host's skills, and it holds for that version alone. There is one copy, which follows the project's first checkout."""

from contextlib import suppress

from dhee.memory.core import Document, Memory, Writer, places
from dhee.memory.learnings import learnings, states
from dhee.memory.skills import bundles
from dhee.memory.text.secrets.restore import restored
from dhee.store.checkouts import Mirrored
from dhee.store.documents import erasure
from dhee.store.entries.log import Entry
from dhee.store.errors import DheeError
from dhee.store.text import fingerprint


def follow(memory: Memory, writer: Writer, checkout: Mirrored, entry: Entry) -> None:
    [version, *rivals] = entry.variants
    body, origin = version.body, learnings.FROM_TEAM + entry.id
    if body.kind != "skill" or rivals:
        return
    copies = (d for d in memory.documents.having("entry", places.LEARNING, checkout.project) if learnings.is_skill(d))
    known = next((copy for copy in copies if copy.attributes["entry"] == entry.id), None)
    if known is None:
        dismissed = memory.documents.by_origin(origin, checkout.project) or erasure.was_forgotten(
            memory.db, origin.encode()
        )
        if dismissed or body.deleted:
            return
        name = learnings.free_name(memory, learnings.stem_for(str(body.extra.get("name") or body.title), skill=True))
        attributes = {"kind": "skill", "from": checkout.project, "entry": entry.id}
        known = learnings.add(
            memory, name, body.content, skill=True, project=checkout.project, attributes=attributes, origin=origin
        )
    elif not checkout.is_main or not _may_follow(memory, known) or known.attributes.get("shared") == body.digest:
        return
    approved = set(known.attributes.get("approved", []))
    if places.state_of(known.path) == "promoted":
        approved.add(known.attributes.get("shared"))
    state = "archived" if body.deleted else "promoted" if body.digest in approved else "candidate"
    known = states.set_state(memory, known, state)
    if not body.deleted:
        data = learnings.as_skill(body.content + "\n", learnings.name_of(known.path)).encode()
        known = writer.update(known, known, restored(data, memory.documents.read(known)))
        with suppress(DheeError):
            bundles.unpack(memory, writer, known, body.extra.get("files"))
    known = writer.set_attributes(known, author=version.author, approved=sorted(filter(None, approved)))
    mark_shared(memory, writer, known, body.digest)


def _content(memory: Memory, skill: Document) -> str:
    return fingerprint(repr(sorted(bundles.masked_files(memory, skill).items())).encode()).hex()


def mark_shared(memory: Memory, writer: Writer, skill: Document, digest: str) -> Document:
    """Note that the skill is, as it stands, this version of its entry."""
    return writer.set_attributes(skill, shared=digest, copy=_content(memory, skill))


def _may_follow(memory: Memory, copy: Document) -> bool:
    """Not once it has been rejected, or edited here."""
    return places.state_of(copy.path) != "rejected" and copy.attributes.get("copy") == _content(memory, copy)
