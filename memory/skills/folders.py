"""A skill as the files of an Agent Skills folder, for a host or for export."""

import re

from dhee.memory import learnings, places
from dhee.memory.core import Memory
from dhee.memory.text import markdown
from dhee.memory.text.secrets import mask_bytes
from dhee.store.documents.reader import Document

Files = dict[str, tuple[bytes, int]]  # by name: the bytes, and the permissions
_FIELDS = ("name", "description", "license", "compatibility", "allowed-tools", "metadata")


def files(memory: Memory, skill: Document) -> Files:
    """With its secrets masked."""
    parts = (part for part in memory.documents.below(skill.folder) if part.is_file and not part.is_aside)
    return {
        part.path.removeprefix(skill.folder + "/"): (mask_bytes(memory.documents.read(part)), part.mode & 0o777)
        for part in parts
    }


def portable(memory: Memory, skill: Document) -> tuple[str, Files]:
    """Its name and files, mended where they break the format's rules. Fields that it lacks go under `metadata`."""
    own = learnings.name_of(skill.path)
    name = own if re.fullmatch(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*", own) else learnings.stem_for(own, skill=True)
    text = learnings.as_skill(memory.text(skill), name)
    matter = markdown.front_matter(text)
    extra = {key: "; ".join(matter.texts(key)) for key in matter.fields if key not in _FIELDS}
    if extra or len(matter.text("description")) > 1024:
        metadata = matter.fields.get("metadata")
        fields = {key: value for key, value in matter.fields.items() if key in _FIELDS}
        fields["description"] = matter.text("description")[:1024]
        fields |= {"metadata": (metadata if isinstance(metadata, dict) else {}) | extra} if extra else {}
        text = markdown.with_front_matter(fields, matter.body)
    return name, files(memory, skill) | {places.SKILL_MD: (mask_bytes(text.encode()), 0o644)}
