"""Notes: what someone asked Dhee to remember."""

from typing import NamedTuple

from dhee.memory import gate, learnings, places
from dhee.memory.core import Memory
from dhee.memory.text import capture
from dhee.memory.text.names import slug
from dhee.store.documents.reader import Document
from dhee.store.errors import Refused


class Remembered(NamedTuple):
    document: Document
    new: bool


def remember(memory: Memory, text: str, *, everywhere: bool = False, supersedes: Document | None = None) -> Remembered:
    """Store a note in the caller's project. Behind a closed gate it becomes a candidate."""
    text = capture.required(text, "the note")
    data = text.encode() + b"\n"
    places.check_size("the note", len(data))
    if supersedes and (supersedes.kind not in (places.NOTE, places.LEARNING) or supersedes.name == places.SKILL_MD):
        raise Refused(supersedes.path, "only a note or a lesson can be superseded")
    with memory.change("remember") as writer:
        if gate.is_closed(memory):
            scope = "global" if everywhere else None
            candidate = learnings.propose(memory, text, kind="memory", scope=scope, supersedes=supersedes)
            return Remembered(candidate, True)
        project = None if everywhere else memory.own_project()
        folder = places.notes_folder(project.name if project else None)
        stem = slug(text, "note")
        note = memory.documents.at(f"{folder}/{stem}.md")
        new = note is None or memory.documents.read(note) != data
        if note is None or new:
            note = writer.create(
                memory.free_path(folder, stem), places.NOTE, data, project=project.id if project else None
            )
        if supersedes and supersedes.id != note.id:
            learnings.supersede(memory, note, supersedes)
        return Remembered(note, new)
