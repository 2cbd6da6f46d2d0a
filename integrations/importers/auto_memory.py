"""Claude Code's auto-memory files, as notes of their project."""

import glob
import os
import re
from contextlib import suppress
from itertools import islice

from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import LogTotals
from dhee.memory.core import Attributes, Memory, places
from dhee.memory.core.imports import put
from dhee.memory.core.projects import Checkout
from dhee.memory.text import capture
from dhee.store.errors import Invalid, PathError
from dhee.store.text import NOT_TEXT, decode, fingerprint, is_text, valid

HOST = "claude-code"
_INDEX_LINE = r"(?m)^\s*[-*] \[[^\]]*\]\([^)]*\.md\).*\n?"


def store(memory: Memory, path: str, *, dry: bool = False) -> list[LogTotals]:
    """`path` is Claude Code's home, its `projects`, one folder in that, or that folder's `memory`."""
    patterns = ("projects/*/memory", "*/memory", "memory", "../memory" if path.endswith("/memory") else "")
    found = (glob.glob(pattern, root_dir=path) for pattern in patterns if pattern and os.path.isdir(path))
    outcomes = []
    for top in sorted({os.path.normpath(os.path.join(path, name)) for names in found for name in names}):
        if not re.match(r"-|[A-Za-z]--", os.path.basename(os.path.dirname(top))):  # It spells no absolute path.
            continue
        folder, *others = _folders(os.path.dirname(top))
        if others:
            both = " and ".join(map(valid, [folder, *others]))
            why = f"{valid(top)} serves {both}, and does not say whose each note is; `dhee remember` them there"
            outcomes.append(LogTotals(valid(top), "unreadable", why))
            continue
        # What was learned in a folder that is no repository is still not meant for every project.
        checkout = logs.checkout_of(memory, folder) or Checkout(os.path.basename(valid(folder)))
        own = logs.acting_as(memory, HOST, checkout)
        for file in logs.files_at(top, r".+\.md") if os.path.isdir(top) else []:
            try:
                with logs.attempt(memory, dry=dry):
                    outcome = _store(own, top, file) if checkout.captures else LogTotals(valid(file), "skipped")
            except (OSError, Invalid, PathError) as error:
                outcome = LogTotals(valid(file), "unreadable", valid(str(error)))
            outcomes.append(outcome)
    return outcomes


def _store(memory: Memory, top: str, file: str) -> LogTotals:
    source, name = valid(file), valid(os.path.relpath(file, top))
    places.check_size(source, os.path.getsize(file))
    with open(file, "rb") as opened:
        if not is_text(data := opened.read()):
            raise Invalid(f"{source} is {NOT_TEXT}")
    text = capture.clean(decode(data))
    if name == "MEMORY.md":  # an index of the others, though it may hold notes too
        text = re.sub(_INDEX_LINE, "", text)
    if not re.search(r"(?m)^\s*[^#\s]", text):
        return LogTotals(source, "skipped")
    data = text.strip().encode() + b"\n"
    origin = f"{HOST}:memory:{valid(os.path.basename(os.path.dirname(top)))}/{name}"
    attributes = Attributes(source=HOST, imported=fingerprint(data).hex())
    with memory.change("import"):
        known, project = memory.documents.by_origin_anywhere(origin), memory.own_project()
        if known and known.live and Attributes.of(known).imported == attributes.imported:  # An edit made in Dhee stays.
            return LogTotals(source, "unchanged", known.path)
        folder = f"{places.notes_folder(project and project.name)}/{HOST}"
        stored = put(
            memory,
            known.path if known else memory.free_path(folder, name.removesuffix(".md")),
            places.NOTE,
            data,
            known=known,
            project=project and project.id,
            attributes=attributes,
            origin=origin,
            at=None if known else min(logs.modified(file), memory.clock()),
        )
        return LogTotals(source, stored.result, stored.path)


def _encoded(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def _folders(project: str) -> list[str]:
    """The folders that one of Claude Code's `projects` may stand for. Its name is lossy, so transcripts decide."""
    name, found = os.path.basename(project), set()
    for transcript in glob.glob("*.jsonl", root_dir=project):
        with suppress(Invalid):
            for record in islice(logs.records(os.path.join(project, transcript)), 50):
                folder = logs.string(record.get("cwd"))
                is_long = len(name) > 200 and _encoded(folder)[:200] == name[:200]  # A long name ends in a hash.
                if is_long or _encoded(folder[: len(name)]) == name:
                    found.add(folder if is_long else folder[: len(name)])
                    break
    if len(name) > 200:  # Folders within one project share its first 200 characters.
        found = {min(found, key=len)} if found else found
    return sorted(found) or _decoded("/", name.removeprefix("-"))


def _decoded(folder: str, rest: str) -> list[str]:
    """The folders that `rest` spells or, if there is none, the deepest one above it and the rest as a name."""
    found = [os.path.join(folder, rest)]
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            if f"{rest}-".startswith(f"{_encoded(name)}-") and os.path.isdir(inner := os.path.join(folder, name)):
                found += _decoded(inner, rest[len(name) + 1 :]) if rest[len(name) :] else [inner]
    return sorted({path for path in found if os.path.isdir(path)}) or [max(found, key=lambda path: path.count("/"))]
