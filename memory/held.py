"""Writes that the gate refused, kept as candidates. Promoting one carries the write out."""

from dhee.memory import learnings, places
from dhee.memory.core import Memory
from dhee.memory.files.saving import save
from dhee.memory.text.names import first_free, slug
from dhee.store import paths
from dhee.store.documents.reader import Document, read_blob
from dhee.store.errors import Invalid


def hold(memory: Memory, path: str, data: bytes) -> Document:
    folder, own_name = places.STATES["candidate"], learnings.name_of(path)
    with memory.change("propose", f"a write to {path}") as writer:
        target = memory.documents.at(path)
        base = target and [target.blob, target.size]
        for earlier in filter(lambda document: document.is_file, memory.documents.children(folder)):
            text, attributes = memory.documents.read(earlier), earlier.attributes
            if text == data and earlier.name == paths.split(path)[1] and places.state_of(path):
                return earlier  # It was being copied among the promoted.
            if (attributes.get("for"), attributes.get("base")) == (path, base) and data.startswith(text):
                return writer.update(earlier, earlier, data)  # The same write, with more of its bytes.
        project = memory.own_project()
        kind = "memory" if places.is_note(path) else None
        name = first_free(
            slug(own_name, "edit"), lambda name: name == own_name or bool(learnings.namesakes(memory, name))
        )
        return writer.create(
            paths.join(folder, f"{name}.md"),
            places.LEARNING,
            data,
            project=project and project.id,
            attributes={"kind": kind, "from": project and project.id, "for": path, "base": base},
        )


def carry_out(memory: Memory, held: Document) -> Document:
    """What was added to the end is added to today's text. Any other edit must still be of today's text."""
    path, base = held.attributes["for"], held.attributes.get("base")
    with memory.change("promote") as writer:
        data, target = memory.documents.read(held), memory.documents.at(path)
        then, now = read_blob(memory.db, *base) if base else None, memory.documents.read(target) if target else None
        if then and now is not None and data.startswith(then):
            data = now + data.removeprefix(then)
        elif now not in (then, data):
            raise Invalid(
                f"{path} has changed since this edit was made; compare it with {held.path}, then `cp` or `reject` that"
            )
        written = save(memory, path, data)
        writer.remove(held)
        writer.link(written, learnings.DERIVED_FROM, held)
        return written
