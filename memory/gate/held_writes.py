"""Writes that the gate refused, kept as candidates. Promoting one carries the write out."""

from collections.abc import Sequence

from dhee.memory.core import Document, Memory, places
from dhee.memory.core.files import asks_to_be_global, save
from dhee.memory.learnings import learnings, states
from dhee.memory.text.names import first_free, slug
from dhee.store import paths
from dhee.store.documents.reader import read_blob
from dhee.store.errors import Invalid


def hold(memory: Memory, path: str, data: bytes, triggers: Sequence[str] = ()) -> Document:
    folder, own_name = places.STATES["candidate"], learnings.name_of(path)
    with memory.change("propose", f"a write to {path}") as writer:
        target, project = memory.documents.at(path), memory.own_project()
        base = target and [target.blob, target.size]
        for earlier in filter(lambda document: document.is_file, memory.documents.children(folder)):
            text, attributes = memory.documents.read(earlier), earlier.attributes
            if text == data and earlier.name == paths.split(path)[1] and places.state_of(path):
                return earlier  # It was being copied among the promoted.
            is_own = earlier.project == (project and project.id)
            if is_own and (attributes.get("for"), attributes.get("base")) == (path, base) and data.startswith(text):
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
            attributes={
                "kind": kind,
                "from": project and project.id,
                "for": path,
                "base": base,
                "triggers": list(triggers) or None,
            },
        )


def hold_reminder(memory: Memory, folder: str, text: str, triggers: Sequence[str]) -> Document:
    waiting = {d.attributes["for"]: d for d in learnings.candidates(memory) if "for" in d.attributes}

    def is_taken(name: str) -> bool:
        other = waiting.get(path := f"{folder}/{name}.md")
        return bool(memory.documents.at(path)) or (other is not None and memory.text(other) != text)

    return hold(memory, f"{folder}/{first_free(slug(text, 'note'), is_taken)}.md", text.encode(), triggers)


def result(memory: Memory, held: Document) -> bytes | None:
    """What was added to the end is added to today's text. Any other edit must still be of today's text."""
    data, target, base = (
        memory.documents.read(held),
        memory.documents.at(held.attributes["for"]),
        held.attributes.get("base"),
    )
    then, now = read_blob(memory.db, *base) if base else None, memory.documents.read(target) if target else None
    if then and now is not None and data.startswith(then):
        return now + data.removeprefix(then)
    return data if now in (then, data) else None


def bring_up_to_date(memory: Memory, held: Document) -> None:
    """A person has compared it with today's text, which it may now replace."""
    with memory.change("write") as writer:
        if result(memory, held) is None:
            target = memory.documents.at(held.attributes["for"])
            writer.set_attributes(held, base=target and [target.blob, target.size])


def carry_out(memory: Memory, held: Document, scope: str | None) -> Document:
    path = held.attributes["for"]
    if scope and not places.state_of(path):
        raise Invalid(f"{held.path} is a write to {path}, and stays there; promote it without a scope")
    with memory.change("promote") as writer:
        if (data := result(memory, held)) is None:
            raise Invalid(
                f"{path} has changed since this edit was made; compare it with {held.path}, then `cp` or `reject` that"
            )
        written = save(memory, path, data)
        edit = writer.edits.get(written.id)
        if edit and edit.before is None and written.kind == places.LEARNING:  # It is its writer's, not its reviewer's.
            written = writer.move(written, path, None if asks_to_be_global(data) else held.project)
            written = writer.set_attributes(written, **{"from": held.project})
        if "triggers" in held.attributes:
            written = writer.set_attributes(written, triggers=held.attributes["triggers"])
        writer.remove(held)
        writer.link(written, learnings.DERIVED_FROM, held)
        return states.set_state(memory, written, "promoted", scope=scope) if scope else written
