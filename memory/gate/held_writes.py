"""Writes that the gate refused, kept as candidates. Promoting one carries the write out."""

from collections.abc import Sequence

from dhee.memory.core import Document, Memory, places
from dhee.memory.core.files import save
from dhee.memory.learnings import learnings
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.notes.feature import NoteAttributes
from dhee.memory.text.names import first_free, slug
from dhee.store import paths
from dhee.store.documents.reader import read_blob
from dhee.store.errors import Invalid


def target_of(candidate: Document) -> str:
    """The path that a held write is for. Empty, for a candidate that is no held write."""
    return LearningAttributes.of(candidate).held_for or ""


def _version(document: Document | None) -> list[int] | None:
    return [document.blob or 0, document.size] if document else None


def hold(memory: Memory, path: str, data: bytes, triggers: Sequence[str] = ()) -> Document:
    folder, own_name = places.STATES["candidate"], learnings.name_of(path)
    with memory.change("propose", f"a write to {path}") as writer:
        target, project = memory.documents.at(path), memory.own_project()
        base = _version(target)
        for earlier in filter(lambda document: document.is_file, memory.documents.children(folder)):
            text, attributes = memory.documents.read(earlier), LearningAttributes.of(earlier)
            if text == data and earlier.name == paths.split(path)[1] and places.state_of(path):
                return earlier  # It was being copied among the promoted.
            is_own = earlier.project == (project and project.id)
            if is_own and (attributes.held_for, attributes.base) == (path, base) and data.startswith(text):
                return writer.update(earlier, earlier, data)  # The same write, with more of its bytes.
        kind = "memory" if places.is_note(path) else None
        name = first_free(
            slug(own_name, "edit"), lambda name: name == own_name or bool(learnings.namesakes(memory, name))
        )
        return writer.create(
            paths.join(folder, f"{name}.md"),
            places.LEARNING,
            data,
            project=project and project.id,
            attributes=LearningAttributes(
                kind=kind, from_project=project and project.id, held_for=path, base=base, triggers=triggers or None
            ),
        )


def hold_reminder(memory: Memory, folder: str, text: str, triggers: Sequence[str]) -> Document:
    waiting = {target_of(candidate): candidate for candidate in learnings.candidates(memory)}

    def is_taken(name: str) -> bool:
        other = waiting.get(path := f"{folder}/{name}.md")
        return bool(memory.documents.at(path)) or (other is not None and memory.text(other) != text)

    return hold(memory, f"{folder}/{first_free(slug(text, 'note'), is_taken)}.md", text.encode(), triggers)


def result(memory: Memory, held: Document) -> bytes | None:
    """What the target would hold once the write is carried out. None, if it has changed in a way that rules that out.

    What was added to the end is added to today's text. Any other edit must still be of today's text.
    """
    data, target = memory.documents.read(held), memory.documents.at(target_of(held))
    base = LearningAttributes.of(held).base
    then, now = read_blob(memory.db, *base) if base else None, memory.documents.read(target) if target else None
    if then and now is not None and data.startswith(then):
        return now + data.removeprefix(then)
    return data if now in (then, data) else None


def bring_up_to_date(memory: Memory, held: Document) -> None:
    """A person has compared it with today's text, which it may now replace."""
    with memory.change("write") as writer:
        if result(memory, held) is None:
            writer.set_attributes(held, LearningAttributes(base=_version(memory.documents.at(target_of(held)))))


def carry_out(memory: Memory, held: Document) -> Document:
    path = target_of(held)
    with memory.change("promote") as writer:
        if (data := result(memory, held)) is None:
            raise Invalid(
                f"{path} has changed since this edit was made; compare it with {held.path}, then `cp` or `reject` that"
            )
        written = save(memory, path, data)
        edit = writer.edits.get(written.id)
        if edit and edit.before is None and learnings.is_learning(written):  # It is its writer's, not its reviewer's.
            written = writer.move(written, path, None if learnings.asks_to_be_global(data) else held.project)
            written = writer.set_attributes(written, LearningAttributes(from_project=held.project))
        if triggers := LearningAttributes.of(held).triggers:
            written = writer.set_attributes(written, NoteAttributes(triggers=triggers))
        writer.remove(held)
        writer.link(written, learnings.DERIVED_FROM, held)
        return written
