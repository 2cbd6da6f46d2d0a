"""Secrets that were stored before Dhee knew their form: finding them, and masking those in captured text."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from dhee.memory.core import Document, Memory, kind_of, places, search_index
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.text import secrets
from dhee.memory.text.names import slug
from dhee.store import events, rewrites
from dhee.store.documents import erasure, revisions
from dhee.store.documents.attributes import encode

# These mask what they store. Any other step that gives a document new bytes may be carrying a file that a user wrote.
_CAPTURING = ("record", "checkpoint", "remember", "import", "ingest", "propose", "broadcast", "revise")
_TEXT_ATTRIBUTES = ("title", "task", "triggers")


class _Row(NamedTuple):
    table: str
    column: str
    id: int
    document: int | None
    text: str


class StoredSecrets(NamedTuple):
    captured: set[str]  # the secrets themselves
    written: list[str]  # the paths of the files that a user wrote, or a team shares, which hold any
    blobs: dict[tuple[int, int], set[str]]  # by document and blob, the secrets in captured text
    rows: list[_Row]


def find(memory: Memory) -> StoredSecrets:
    """Look for secrets in every text of the store. This takes no lock."""
    db, found, written = memory.db, StoredSecrets(set(), [], {}, []), set()
    with db.reading():
        for number, blob, data in rewrites.blobs(db):
            if not (held := _secrets_in(_text(data))) or not (document := memory.documents.by_id(number)):
                continue
            if blob in _captured_blobs(memory, document):
                found.blobs[number, blob] = held
                found.captured.update(held)
            else:
                is_now = document.live and document.blob == blob
                written.add(secrets.mask(document.path) + ("" if is_now else " (in its history)"))
        for row in _rows(memory):
            if _masked(row) != row.text:
                found.rows.append(row)
                found.captured.update(_secrets_in(row.text, is_output=row.column == "output"))
    return found._replace(written=sorted(written))


def mask(memory: Memory, found: StoredSecrets) -> None:
    db = memory.db
    with db.transaction():
        renamed = dict(_rename(memory, found))
        blobs = set(found.blobs)
        if renamed:  # A handoff names its episode.
            naming = ((d, blob) for d, blob, data in rewrites.blobs(db) if any(old.encode() in data for old in renamed))
            documents = ((memory.documents.by_id(number), blob) for number, blob in list(naming))
            blobs |= {(d.id, blob) for d, blob in documents if d and blob in _captured_blobs(memory, d)}
        for document, blob in blobs:
            _mask_blob(memory, document, blob, renamed)
        for row in found.rows:
            if (row.table, row.column) == ("events", "output"):
                events.set_output(db, row.id, _masked(row))
            else:
                rewrites.set_text(db, row.table, row.column, row.id, row.text, _masked(row))
        touched = {document for document, _ in blobs} | {row.document for row in found.rows if row.document}
        for changed in memory.documents.by_ids(list(touched)).values():
            rewrites.drop_derived(db, changed.id)
            if changed.live and search_index.is_searched(changed):
                search_index.index(memory, changed)
        erasure.erase(db, [])
    erasure.scrub(db)


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _secrets_in(text: str, *, is_output: bool = False) -> set[str]:
    return {text[start:end] for start, end in secrets.find(text, is_output=is_output)}


def _rows(memory: Memory) -> Iterator[_Row]:
    for table, column in rewrites.COLUMNS:
        yield from (_Row(table, column, *row) for row in rewrites.texts(memory.db, table, column))
    for number, episode, output in events.outputs(memory.db):
        yield _Row("events", "output", number, episode, output.decode())


def _masked(row: _Row) -> str:
    if row.column != "attrs":
        return secrets.mask(row.text, is_output=row.column == "output")
    attributes = json.loads(row.text)
    masked = {
        name: secrets.mask(value) if isinstance(value, str) else list(map(secrets.mask, value))
        for name in _TEXT_ATTRIBUTES
        if (value := attributes.get(name))
    }
    is_same = masked.items() <= attributes.items()
    return row.text if is_same else encode(attributes | masked) or ""


def _captured_blobs(memory: Memory, document: Document) -> set[int | None]:
    """The texts of a document that Dhee took down. Not those that a user wrote, nor a team's, which are in git."""
    history = revisions.of_document(memory.db, document.id)
    if kind_of(document).has_events:
        return {revision.document.blob for revision in history}
    if kind_of(document).is_teams or document.is_aside or LearningAttributes.of(document).held_for:
        return set()
    written: set[int | None] = set()
    seen: set[tuple[int | None, int]] = set()
    for revision in history:
        version, action = (revision.document.blob, revision.document.size), revision.step.action
        is_copy = action == "sync" and not written  # of what another machine has
        if version not in seen and action not in _CAPTURING and not is_copy:
            written.add(version[0])
        seen.add(version)
    return {blob for blob, _ in seen} - written


def _rename(memory: Memory, found: StoredSecrets) -> Iterator[tuple[str, str]]:
    """A file is named by its first words, and a secret may be among them. Yields each old path with the new one."""
    for (number, _), held in found.blobs.items():
        document = memory.documents.by_id(number)
        words = {word[:12] for secret in held for word in slug(secret, "").split("-") if len(word) >= 4}
        if not document or not words or not kind_of(document).is_named_by_text:
            continue
        parts = document.name.removesuffix(".md").split("-")
        kept = [part for part in parts if not any(word in part for word in words)]
        if kept != parts and document.name != places.SKILL_MD:
            path = memory.free_path(document.folder, "-".join([*kept, "masked"]))
            rewrites.rename(memory.db, number, document.name, path.rpartition("/")[2])
            yield document.path, path


def _mask_blob(memory: Memory, document: int, blob: int, renamed: dict[str, str]) -> None:
    """Each version is the start of a blob, so its size moves with the replacements before its end."""
    text = _text(rewrites.blob(memory.db, blob))
    edits = [(start, end, secrets.stand_in(text[start:end])) for start, end in secrets.find(text)]
    edits += [(*named.span(), new) for old, new in renamed.items() for named in re.finditer(re.escape(old), text)]
    history = (revision.document for revision in revisions.of_document(memory.db, document))
    sizes = {version.size: version.size for version in history if version.blob == blob}
    data, done, read = bytearray(), 0, 0
    for start, end, replacement in [*sorted(edits), (len(text), len(text), "")]:
        kept, secret = (part.encode(errors="surrogateescape") for part in (text[done:start], text[start:end]))
        before = len(data) - read
        data += kept + replacement.encode()
        for size in (size for size in sizes if size > read):
            sizes[size] = size + before if size <= read + len(kept) else len(data)
        done, read = end, read + len(kept) + len(secret)
    rewrites.set_blob(memory.db, document, blob, bytes(data), sizes)
