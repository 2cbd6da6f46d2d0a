"""What Hermes has learned, as global candidates: the entries of its memory files, its SOUL.md and its own skills."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from dhee.integrations.hosts import exports
from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import Outcome
from dhee.memory import learnings, places
from dhee.memory.core import Memory
from dhee.memory.text import capture, markdown
from dhee.memory.text.names import first_free, slug
from dhee.store import paths
from dhee.store.documents import erasure
from dhee.store.documents.reader import Document
from dhee.store.documents.writer import FILE, Writer, encode_attributes
from dhee.store.errors import Invalid, PathError
from dhee.store.text import decode, fingerprint, shorten, valid

HOST = "hermes"
_CANDIDATES = places.STATES["candidate"]
# How each release's own SOUL.md begins and ends. The oldest is a heading and a comment.
_STOCK_SOUL = (
    r"(# Hermes Agent Persona)?"
    r"|You are Hermes Agent, an intelligent AI assistant [^\n]{,450} exploration and investigations\."
    r"|You are Hermes Agent, built by Nous Research\. [^\n]{,750} not by default\."
)


class Entry(NamedTuple):
    file: str
    text: str


def entries(home: str) -> list[Entry]:
    found = []
    for name in ("MEMORY.md", "USER.md"):
        file = os.path.join(home, "memories", name)
        file = file if os.path.exists(file) else os.path.join(home, name)
        found += [Entry(file, text.strip()) for text in re.split(r"(?m)^[ \t]*§[ \t]*$", _text(file)) if text.strip()]
    return found


def soul(home: str) -> list[Entry]:
    file = os.path.join(home, "SOUL.md")
    text = re.sub(r"(?s)<!--.*?-->", "", _text(file)).strip()
    return [] if re.fullmatch(_STOCK_SOUL, text) else [Entry(file, text)]


def skills(home: str) -> Iterator[str]:
    """The folders of those that came neither with Hermes nor from Dhee."""
    top = os.path.join(home, "skills")
    bundled = {line.partition(":")[0].strip() for line in _text(os.path.join(top, ".bundled_manifest")).splitlines()}
    for folder, inner, files in os.walk(top):
        inner[:] = [] if places.SKILL_MD in files else sorted(name for name in inner if not name.startswith("."))
        if places.SKILL_MD in files and not exports.is_export(folder):
            names = {os.path.basename(folder)}
            with suppress(Invalid):
                names.add(markdown.front_matter(_text(os.path.join(folder, places.SKILL_MD))).text("name"))
            if not bundled & names - {""}:
                yield folder


def _text(file: str) -> str:
    """Only a missing file counts as empty: one that cannot be read must not have its entries archived."""
    try:
        with open(file, "rb") as opened:
            text = decode(opened.read(places.LARGEST_FILE))
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise Invalid(f"{file}: {error.strerror}") from error
    if text is None:
        raise Invalid(f"{file} is not text")
    return capture.clean(text)


def sync_memories(memory: Memory, home: str, *, promote: bool = False) -> list[Outcome]:
    return _sync(logs.acting_as(memory, HOST, None), home, "memory", entries(home), promote)


def sync_soul(memory: Memory, home: str) -> list[Outcome]:
    return _sync(logs.acting_as(memory, HOST, None), home, "policy", soul(home), promote=False)


def _sync(memory: Memory, home: str, kind: str, found: list[Entry], promote: bool) -> list[Outcome]:
    """An entry is known by its text, so one that Hermes has reworded leaves, and arrives as a new candidate."""
    start, home = f"{HOST}:{kind}:", valid(os.path.realpath(home))
    wanted = {start + fingerprint(" ".join(entry.text.split()).encode()).hex(): entry for entry in found}
    attributes = {"kind": kind, "source": HOST, "home": home}
    outcomes = []
    with memory.change("import") as writer:
        for origin, entry in wanted.items():
            data = entry.text.encode() + b"\n"
            known, result = memory.documents.by_origin_anywhere(origin), "unchanged"
            if _is_dismissed(memory, known, origin, data):
                outcomes.append(Outcome(valid(entry.file), "forgotten"))
                continue
            if known is None:
                path = f"{_CANDIDATES}/{_free(memory, slug(entry.text, kind))}.md"
                known, result = (
                    writer.create(path, places.LEARNING, data, attributes=attributes, origin=origin),
                    "added",
                )
            elif known.attributes.get("left"):
                known = _mark(writer, known, left=None)
                if places.state_of(known.path) == "archived":
                    known, result = learnings.set_state(memory, known, "candidate"), "added"
            if promote and places.state_of(known.path) == "candidate":
                known, result = learnings.set_state(memory, known, "promoted"), "promoted"
            outcomes.append(Outcome(valid(entry.file), result, known.path))
    with memory.change("archive", "Hermes no longer holds it") as writer:
        for old in memory.documents.with_origins_from(start):
            gone = old.origin not in wanted and old.attributes.get("home") == home  # Each profile is a home.
            if gone and not old.attributes.get("left") and places.state_of(old.path) in ("candidate", "promoted"):
                archived = learnings.set_state(memory, _mark(writer, old, left=True), "archived")
                outcomes.append(Outcome(home, "archived", archived.path))
    return outcomes


def _mark(writer: Writer, learning: Document, **attributes: object) -> Document:
    return writer.update(learning, learning._replace(attrs=encode_attributes(learning.attributes | attributes)))


def _is_dismissed(memory: Memory, known: Document | None, origin: str, data: bytes) -> bool:
    if known:
        return not known.live
    return erasure.was_forgotten(memory.db, origin.encode()) or erasure.was_forgotten(memory.db, data)


def _free(memory: Memory, stem: str) -> str:
    return first_free(stem, lambda name: bool(learnings.namesakes(memory, name)))


def sync_skills(memory: Memory, home: str) -> list[Outcome]:
    memory = logs.acting_as(memory, HOST, None)
    outcomes = []
    for folder in skills(home):
        try:
            outcomes.append(_store_skill(memory, folder, valid(os.path.relpath(folder, os.path.join(home, "skills")))))
        except (OSError, Invalid, PathError) as error:
            outcomes.append(Outcome(valid(folder), "unreadable", valid(str(error))))
    return outcomes


def _store_skill(memory: Memory, folder: str, key: str) -> Outcome:
    """Only a candidate follows its folder: what a person has judged is not changed behind their back."""
    source, origin, text = valid(folder), f"{HOST}:skill:{key}", _text(os.path.join(folder, places.SKILL_MD))
    parts = dict(_parts(folder))
    imported = fingerprint(repr((text, parts)).encode()).hex()
    if not text.strip():
        return Outcome(source, "skipped")
    with memory.change("import") as writer:
        known = memory.documents.by_origin_anywhere(origin)
        if _is_dismissed(memory, known, origin, text.encode()):
            return Outcome(source, "forgotten")
        if known and (known.attributes.get("imported") == imported or places.state_of(known.path) != "candidate"):
            return Outcome(source, "unchanged", known.path)
        if known:
            main = writer.update(known, known, _named(text, learnings.name_of(known.path)))
            main = _mark(writer, main, imported=imported)
            for old in memory.documents.below(main.folder):
                if old.id != main.id:
                    writer.remove(old)
        else:
            name = _free(memory, re.sub(r"[^a-z0-9]+", "-", os.path.basename(key).lower())[:60].strip("-") or "skill")
            path = f"{_CANDIDATES}/{name}/{places.SKILL_MD}"
            memory.make_parents(writer, path)
            attributes = {"kind": "skill", "source": HOST, "imported": imported}
            main = writer.create(path, places.LEARNING, _named(text, name), attributes=attributes, origin=origin)
        for name, (data, mode) in parts.items():
            memory.make_parents(writer, path := paths.join(main.folder, name))
            writer.create(path, places.SKILL_FILE, data, project=main.project, mode=mode)
        return Outcome(source, "updated" if known else "added", main.path)


def _parts(folder: str) -> Iterator[tuple[str, tuple[bytes, int]]]:
    """A skill's other files. Hidden ones and links are left: they may lead to secrets."""
    for file in logs.files_at(folder, r"(?s).*"):
        name = valid(os.path.relpath(file, folder))
        if name == places.SKILL_MD or os.path.islink(file) or re.search(r"(^|/)(\.|__pycache__|node_modules)", name):
            continue
        places.check_size(valid(file), os.path.getsize(file))
        with open(file, "rb") as opened:
            data = opened.read()
        text = decode(data)
        yield name, (data if text is None else capture.clean(text).encode(), FILE | os.stat(file).st_mode & 0o111)


def _named(text: str, name: str) -> bytes:
    """Hosts load a skill only if it has a description, and the name of its folder."""
    import yaml

    matter = markdown.front_matter(text)
    if matter.text("name") == name and matter.text("description"):
        return text.encode()
    description = matter.text("description") or shorten(matter.body.lstrip("# \n"), 200)
    head = {**matter.fields, "name": name, "description": description}
    return f"---\n{yaml.safe_dump(head, sort_keys=False, allow_unicode=True, width=1000)}---\n{matter.body}".encode()
