"""Forgetting: erasing a document with all of its past."""

from collections.abc import Callable
from typing import NamedTuple

from dhee.memory import confirming, episodes, gate, places
from dhee.memory.core import Memory
from dhee.memory.team import folders
from dhee.memory.text.secrets import mask
from dhee.store import checkouts, conversations, events, paths, pointers, refusals, synced
from dhee.store.documents import changes, erasure, requests, revisions
from dhee.store.documents.reader import Document
from dhee.store.errors import NotFound, StoreError
from dhee.store.evidence import trials
from dhee.store.pointers import Pointer
from dhee.store.text import decode

_SHORTEST_QUOTE = 12  # characters; shorter lines stand in many documents by chance
_MOST_QUOTES = 40


class Forgotten(NamedTuple):
    paths: list[str]
    quoted_in: list[str]
    warning: str | None
    in_git: list[str]  # what git still holds of it, and what to do about that


def forget(memory: Memory, path: str) -> Forgotten:
    """Erase what is at or below `path`, and what was removed from there."""
    pointer = pointers.find(memory.db, path.removeprefix(places.POINTERS + "/"))
    if pointer is None and not _doomed(memory, path):
        raise NotFound(path, "nothing is or was stored there")
    if memory.caller.door in gate.TOOL_DOORS:
        raise confirming.ask(memory, path, "forget", "forgetting cannot be undone")
    return erase(memory, lambda: _doomed(memory, path), path, pointer)


def erase(memory: Memory, find: Callable[[], list[Document]], path: str, pointer: Pointer | None = None) -> Forgotten:
    """`find` is asked under the write lock. `path` is what refusals and requests know them by."""
    with memory.db.transaction():
        doomed = find()
        versions = [data for document in doomed for data in _versions(memory, document)]
        quotes, in_git = _quotes(versions), _in_git(memory, doomed)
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
    return Forgotten(gone, _quoting(memory, quotes), warning, in_git)


def _doomed(memory: Memory, path: str) -> list[Document]:
    ever = {revision.document.id for revision in revisions.touching(memory.db, path)}
    now = [memory.documents.at(path), *memory.documents.below(path)]
    found = {**memory.documents.by_ids(list(ever)), **{document.id: document for document in now if document}}
    inside = [document for document in found.values() if paths.within(document.path, path)]
    entries = {document.attributes["entry"] for document in inside if "entry" in document.attributes}
    mirrors = (
        memory.documents.by_origin(folders.origin(checkout, entry), checkout.project)
        for checkout in checkouts.every(memory.db)
        for entry in entries
    )
    return list(dict.fromkeys([*inside, *filter(None, mirrors)]))


def _in_git(memory: Memory, doomed: list[Document]) -> list[str]:
    told = [
        f"the team's log and its git history still hold entry {entry}; `dhee team delete {entry}` withdraws it, "
        "and only rewriting that history erases it"
        for entry in dict.fromkeys(d.attributes["entry"] for d in doomed if "entry" in d.attributes)
    ]
    if synced.holds_any(memory.db, [document.id for document in doomed]):
        remote = mask(synced.remote(memory.db) or "")
        told.append(
            f"the git history of {remote} still holds it. The next `dhee sync` erases it from your other machines; "
            "to erase that history too, sync them all, and then sync to a new, empty repository"
        )
    elif synced.holds_any(memory.db, [main.id for main in _skills_holding(memory, doomed)]):
        told.append("the log of `dhee sync` still holds it, in its skill's earlier versions; forget the whole skill")
    return told


def _skills_holding(memory: Memory, doomed: list[Document]) -> list[Document]:
    roots = {places.learning_root(document.path) for document in doomed if document.kind == places.SKILL_FILE}
    return [main for root in roots if (main := memory.documents.at(f"{root}/{places.SKILL_MD}"))]


def _versions(memory: Memory, document: Document) -> list[bytes]:
    past = [revision.document for revision in revisions.of_document(memory.db, document.id)]
    distinct = {(version.blob, version.size): version for version in (*past, document)}
    return [memory.documents.read(version) for version in reversed(distinct.values())]


def _import_keys(memory: Memory, doomed: list[Document]) -> list[bytes]:
    origins = [(d.origin or "").encode() for d in doomed if d.kind != places.NOTE or "source" in d.attributes]
    origins += [f"entry:{d.attributes['entry']}".encode() for d in doomed if "entry" in d.attributes]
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
