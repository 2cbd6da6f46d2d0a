"""An Agent Skills folder on the host, as a candidate."""

import os
import re
from collections.abc import Iterator

from dhee.integrations.hosts import exports
from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import LogTotals
from dhee.memory.core import Attributes, Memory, places
from dhee.memory.core.imports import put
from dhee.memory.learnings import learnings
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.text import capture, markdown
from dhee.store import paths
from dhee.store.documents import FILE
from dhee.store.errors import Invalid
from dhee.store.text import NOT_TEXT, decode, fingerprint, is_text, valid


def folders_at(top: str) -> Iterator[str]:
    """`top`, if it is a skill, or else the skills below it."""
    seen = set()
    for folder, inner, files in os.walk(top, followlinks=True):  # People link one skill into several hosts' folders.
        real, is_skill = os.path.realpath(folder), places.SKILL_MD.lower() in map(str.lower, files)
        inner[:] = [] if is_skill or real in seen else sorted(name for name in inner if not name.startswith("."))
        if is_skill and real not in seen and not exports.is_export(folder):
            yield folder
        seen.add(real)


def text_of(file: str) -> str:
    """Only a missing file counts as empty: one that cannot be read must not pass for one that has nothing."""
    try:
        with open(file, "rb") as opened:
            data = opened.read(places.LARGEST_FILE)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise Invalid(f"{file}: {error.strerror}") from error
    if not is_text(data):
        raise Invalid(f"{file} is {NOT_TEXT}")
    return capture.clean(decode(data))


def store(memory: Memory, folder: str, origin: str, source: str, project: int | None = None) -> LogTotals:
    """Only a candidate follows its folder: what a person has judged is not changed behind their back."""
    shown, text = valid(folder), text_of(os.path.join(folder, places.SKILL_MD)).lstrip()
    if places.SKILL_MD not in os.listdir(folder):
        raise Invalid(f"{shown}: hosts load a skill only if its file is named {places.SKILL_MD}, in those capitals")
    parts = dict(_parts(folder))
    imported = fingerprint(repr((text, parts)).encode()).hex()
    if not text.strip():
        return LogTotals(shown, "skipped")
    if re.match(r"---\s*\n\w+:", text) and not markdown.front_matter(text).fields:
        raise Invalid(f"{shown}/{places.SKILL_MD}: its front matter is not YAML, or lacks its closing `---`")
    with memory.change("import") as writer:
        known = memory.documents.by_origin_anywhere(origin)
        is_settled = known and (Attributes.of(known).imported == imported or places.state_of(known.path) != "candidate")
        if known and known.live and is_settled:
            return LogTotals(shown, "unchanged", known.path)
        marks = [origin, text]
        if known:
            data = learnings.as_skill(text, learnings.name_of(known.path)).encode()
            newer = Attributes(imported=imported)
            main, _ = put(memory, known.path, places.LEARNING, data, known=known, marks=marks, attributes=newer)
        else:
            name = learnings.free_name(memory, learnings.stem_for(os.path.basename(shown), skill=True))
            attributes = LearningAttributes(kind="skill", source=source, imported=imported, from_project=project)
            main = learnings.add(
                memory, name, text, skill=True, project=project, attributes=attributes, marks=marks, origin=origin
            )
        if main is None:
            return LogTotals(shown, "forgotten")
        for old in memory.documents.below(main.folder):
            if old.id != main.id:
                writer.remove(old)
        for name, (data, mode) in parts.items():
            put(memory, paths.join(main.folder, name), places.SKILL_FILE, data, project=main.project, mode=mode)
        return LogTotals(shown, "updated" if known else "added", main.path)


def _parts(folder: str) -> Iterator[tuple[str, tuple[bytes, int]]]:
    """A skill's other files. Hidden ones and links are left: they may lead to secrets."""
    for file in logs.files_at(folder, r"(?s).*"):
        name = valid(os.path.relpath(file, folder))
        if name == places.SKILL_MD or os.path.islink(file) or re.search(r"(^|/)(\.|__pycache__|node_modules)", name):
            continue
        places.check_size(valid(file), os.path.getsize(file))
        with open(file, "rb") as opened:
            data = opened.read()
        yield (
            name,
            (capture.clean(decode(data)).encode() if is_text(data) else data, FILE | os.stat(file).st_mode & 0o111),
        )
