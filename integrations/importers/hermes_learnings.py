"""What Hermes has learned, as global candidates: the entries of its memory files, its SOUL.md and its own skills."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import LogTotals
from dhee.integrations.importers.skills import folders_at, store, text_of
from dhee.memory.core import Memory, places
from dhee.memory.core.imports import put
from dhee.memory.learnings import learnings, states
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.text import markdown
from dhee.memory.text.names import slug
from dhee.store.errors import Invalid, PathError
from dhee.store.text import fingerprint, valid

HOST = "hermes"
_CANDIDATES = places.STATES["candidate"]
# How each release's own SOUL.md begins and ends. The oldest is a heading and a comment.
_STOCK_SOUL = (
    r"(# Hermes Agent Persona)?"
    r"|You are Hermes Agent, an intelligent AI assistant [^\n]{,450} exploration and investigations\."
    r"|You are Hermes Agent, built by Nous Research\. [^\n]{,750} not by default\."
)


class Learnt(NamedTuple):
    file: str
    text: str


def entries(home: str) -> list[Learnt]:
    found = []
    for name in ("MEMORY.md", "USER.md"):
        file = os.path.join(home, "memories", name)
        file = file if os.path.exists(file) else os.path.join(home, name)
        found += [
            Learnt(file, text.strip()) for text in re.split(r"(?m)^[ \t]*§[ \t]*$", text_of(file)) if text.strip()
        ]
    return found


def soul(home: str) -> list[Learnt]:
    file = os.path.join(home, "SOUL.md")
    text = re.sub(r"(?s)<!--.*?-->", "", text_of(file)).strip()
    return [] if re.fullmatch(_STOCK_SOUL, text) else [Learnt(file, text)]


def skills(home: str) -> Iterator[str]:
    """The folders of the skills that came neither with Hermes nor from Dhee."""
    top = os.path.join(home, "skills")
    bundled = {line.partition(":")[0].strip() for line in text_of(os.path.join(top, ".bundled_manifest")).splitlines()}
    for folder in folders_at(top):
        names = {os.path.basename(folder)}
        with suppress(Invalid):
            names.add(markdown.front_matter(text_of(os.path.join(folder, places.SKILL_MD))).text("name"))
        if not bundled & names - {""}:
            yield folder


def sync_memories(memory: Memory, home: str, *, promote: bool = False) -> list[LogTotals]:
    return _sync(logs.acting_as(memory, HOST, None), home, "memory", entries(home), promote)


def sync_soul(memory: Memory, home: str) -> list[LogTotals]:
    return _sync(logs.acting_as(memory, HOST, None), home, "policy", soul(home), promote=False)


def _sync(memory: Memory, home: str, kind: str, found: list[Learnt], promote: bool) -> list[LogTotals]:
    """An entry is known by its text, so one that Hermes has reworded leaves, and arrives as a new candidate."""
    start, home = f"{HOST}:{kind}:", valid(os.path.realpath(home))
    wanted = {start + fingerprint(" ".join(entry.text.split()).encode()).hex(): entry for entry in found}
    attributes = LearningAttributes(kind=kind, source=HOST, home=home)
    outcomes = []
    with memory.change("import") as writer:
        for origin, entry in wanted.items():
            known, result = memory.documents.by_origin_anywhere(origin), "unchanged"
            if known is None:
                path = f"{_CANDIDATES}/{learnings.free_name(memory, slug(entry.text, kind))}.md"
                data = entry.text.encode() + b"\n"
                known, result = put(memory, path, places.LEARNING, data, attributes=attributes, origin=origin)
            if known is None or not known.live:
                outcomes.append(LogTotals(valid(entry.file), "forgotten"))
                continue
            if LearningAttributes.of(known).left:
                known = writer.set_attributes(known, LearningAttributes(left=None))
                if places.state_of(known.path) == "archived":
                    known, result = states.set_state(memory, known, "candidate"), "added"
            if promote and places.state_of(known.path) == "candidate":
                known, result = states.set_state(memory, known, "promoted"), "promoted"
            outcomes.append(LogTotals(valid(entry.file), result, known.path))
    with memory.change("archive", "Hermes no longer holds it") as writer:
        for old in memory.documents.with_origins_from(start):
            own = LearningAttributes.of(old)
            gone = old.origin not in wanted and own.home == home  # Each profile is a home.
            if gone and not own.left and places.state_of(old.path) in ("candidate", "promoted"):
                archived = states.set_state(
                    memory, writer.set_attributes(old, LearningAttributes(left=True)), "archived"
                )
                outcomes.append(LogTotals(home, "archived", archived.path))
    return outcomes


def sync_skills(memory: Memory, home: str) -> list[LogTotals]:
    memory = logs.acting_as(memory, HOST, None)
    outcomes = []
    for folder in skills(home):
        try:
            key = valid(os.path.relpath(folder, os.path.join(home, "skills")))
            outcomes.append(store(memory, folder, f"{HOST}:skill:{key}", HOST))
        except (OSError, Invalid, PathError) as error:
            outcomes.append(LogTotals(valid(folder), "unreadable", valid(str(error))))
    return outcomes
