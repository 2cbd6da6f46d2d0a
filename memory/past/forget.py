"""Forgetting: erasing a document with all of its past."""

from typing import NamedTuple

from dhee.memory import episodes, places
from dhee.memory.core import Memory
from dhee.memory.gate import Gated
from dhee.store import conversations, events, paths, pointers, refusals
from dhee.store.documents import changes, erasure, requests, revisions
from dhee.store.documents.reader import Document
from dhee.store.errors import NotFound, StoreError
from dhee.store.evidence import trials
from dhee.store.text import decode

_SHORTEST_QUOTE = 12  # characters; shorter lines stand in many documents by chance
_MOST_QUOTES = 40


class Forgotten(NamedTuple):
    paths: list[str]
    quoted_in: list[str]
    warning: str | None


def forget(memory: Memory, path: str) -> Forgotten:
    """Erase what is at or below `path`, and what was removed from there."""
    pointer = pointers.find(memory.db, path.removeprefix(places.POINTERS + "/"))
    if pointer is None and not _doomed(memory, path):
        raise NotFound(path, "nothing is or was stored there")
    if memory.caller.door == "mcp":
        requests.add(memory.db, requests.Request(path, "forget", memory.clock(), memory.caller.agent))
        raise Gated(path, "forgetting cannot be undone, and was asked for through MCP")
    with memory.db.transaction():
        doomed = _doomed(memory, path)
        versions = [data for document in doomed for data in _versions(memory, document)]
        quotes = _quotes(versions)
        erasure.remember_forgotten(memory.db, [*versions, *_import_keys(memory, doomed)])
        refusals.drop(memory.db, path, [quote.encode() for quote in quotes])
        requests.drop(memory.db, path)
        conversations.drop_captured(memory.db, quotes)
        trials.clear_notes(memory.db, quotes)
        erasure.erase(memory.db, doomed)
        if pointer:
            pointers.erase(memory.db, pointer)
            changes.log(memory.db, path)
    warning = None
    try:
        erasure.scrub(memory.db)
    except StoreError as error:
        warning = f"its bytes may still lie in free parts of the database ({error}); run `dhee doctor --fix`"
    gone = [path] if pointer else sorted({document.path for document in doomed if not document.is_dir})
    return Forgotten(gone, _quoting(memory, quotes), warning)


def _doomed(memory: Memory, path: str) -> list[Document]:
    ever = {revision.document.id for revision in revisions.touching(memory.db, path)}
    now = [memory.documents.at(path), *memory.documents.below(path)]
    found = {**memory.documents.by_ids(list(ever)), **{document.id: document for document in now if document}}
    return [document for document in found.values() if paths.within(document.path, path)]


def _versions(memory: Memory, document: Document) -> list[bytes]:
    past = [revision.document for revision in revisions.of_document(memory.db, document.id)]
    distinct = {(version.blob, version.size): version for version in (*past, document)}
    return [memory.documents.read(version) for version in reversed(distinct.values())]


def _import_keys(memory: Memory, doomed: list[Document]) -> list[bytes]:
    origins = [(d.origin or "").encode() for d in doomed if d.kind != places.NOTE or "source" in d.attributes]
    return origins + [episodes.identity(events.of_episode(memory.db, d.id)) for d in doomed if d.kind == places.EPISODE]


def _quotes(versions: list[bytes]) -> list[str]:
    """The longest lines, by which a quotation is known."""
    lines = {line.strip(" \t#-*>") for data in versions for line in (decode(data) or "").splitlines()}
    longest = sorted(lines, key=lambda line: (-len(line), line))[:_MOST_QUOTES]
    return [line[:200] for line in longest if len(line) >= _SHORTEST_QUOTE] or [
        line for line in longest[:1] if len(line) > 3
    ]


def _quoting(memory: Memory, quotes: list[str]) -> list[str]:
    if not quotes:
        return []
    wanted = [quote.encode() for quote in quotes]
    found = erasure.holders(memory.db, wanted) | events.episodes_holding(memory.db, wanted)
    places_found = {
        document.path
        + ("" if document.live and any(q in memory.documents.read(document) for q in wanted) else " (in its history)")
        for document in memory.documents.by_ids(list(found)).values()
    }
    for pointer in pointers.live(memory.db):
        if any(quote in block for block in pointers.blocks(memory.db, pointer) for quote in wanted):
            places_found.add(paths.join(places.POINTERS, pointer.name))
    return sorted(places_found)
