"""Merging. The evidence stays where it was gathered and is added up when read, so a merge can be undone exactly."""

from dhee.memory.core import Document, Memory, kind_of, places
from dhee.memory.learnings import learnings
from dhee.memory.learnings.feature import LearningAttributes
from dhee.store.errors import Invalid, Refused


def merge(memory: Memory, folded: Document, kept: Document, reason: str = "") -> Document:
    """Archive `folded`, and let `kept` have its trials, its errors and its episodes. Returns `kept`."""
    from dhee.memory.learnings import states  # Every prompt loads this module, and merges nothing.

    with memory.change("merge", reason or f"merged into {kept.path}") as writer:
        if _is_note(folded) and _is_note(kept) and folded.id != kept.id:
            learnings.require_as_wide(kept.project, folded)
            writer.link(kept, learnings.MERGED_FROM, folded)
            writer.remove(folded)
            return kept
        if (_is_note(folded) or _is_note(kept)) and folded.id != kept.id:
            raise Refused(folded.path, "only two learnings, or two notes, can be merged")
        if folded.id == kept.id or (folded := learnings.main_file(memory, folded)) == (
            kept := learnings.main_file(memory, kept)
        ):
            raise Invalid(f"{kept.path} cannot be merged into itself")
        for side in (folded, kept):
            if (now := heir(memory, side)).id != side.id:
                raise Invalid(f"{side.path} has been merged into {now.path} already; name that one")
        if places.state_of(kept.path) == "archived":
            raise Invalid(f"{kept.path} is archived; `mv` it back first, or merge the other way")
        learnings.require_as_wide(kept.project, folded)
        writer.link(kept, learnings.MERGED_FROM, folded)
        archived = states.set_state(memory, folded, "archived")
        writer.set_attributes(archived, LearningAttributes(into=kept.uid))
        return kept


def _is_note(document: Document) -> bool:
    return places.is_note(document.path) and kind_of(document).is_correctable


def _is_folded_into(folded: Document, kept: Document) -> bool:
    if _is_note(folded):
        return not folded.live
    return places.state_of(folded.path) == "archived" and LearningAttributes.of(folded).into == kept.uid


def family(memory: Memory, learning: Document) -> list[Document]:
    """The learning, and all that have been folded into it."""
    found = [learning]
    for member in found:
        merged = memory.documents.linked(member.id, learnings.MERGED_FROM)
        found += [other for other in merged if _is_folded_into(other, member) and other.id != learning.id]
    return found


def heir(memory: Memory, learning: Document) -> Document:
    """The learning that stands for this one now."""
    seen = {learning.id}
    while (kept := memory.documents.by_uid(LearningAttributes.of(learning).into or "")) and kept.id not in seen:
        if not _is_folded_into(learning, kept):
            break
        seen.add(kept.id)
        learning = kept
    return learning


def links(memory: Memory, document: Document) -> list[tuple[str, bool, Document]]:
    """As `Documents.links`, without merges that were undone, and with the sources of all that was merged into it."""
    own = [
        (relation, outward, other)
        for relation, outward, other in memory.documents.links(document.id)
        if relation != learnings.MERGED_FROM or _is_folded_into(*((other, document) if outward else (document, other)))
    ]
    merged = family(memory, document)[1:]
    sources = (source for member in merged for source in memory.documents.linked(member.id, learnings.DERIVED_FROM))
    return list(dict.fromkeys([*own, *((learnings.DERIVED_FROM, True, source) for source in sources)]))
