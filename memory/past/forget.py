"""Forgetting: erasing a document with all of its past."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from dhee.memory import confirming, episodes, gate, places
from dhee.memory.core import Memory
from dhee.memory.team import folders
from dhee.memory.text.secrets import mask
from dhee.store import checkouts, events, paths, pointers, refusals, synced
from dhee.store.documents import changes, erasure, requests, revisions
from dhee.store.documents.reader import Document
from dhee.store.errors import NotFound, Refused, StoreError
from dhee.store.pointers import Pointer
from dhee.store.text import decode

_SHORTEST_QUOTE = 12  # characters; shorter lines stand in many documents by chance
_MOST_QUOTES = 40
_GONE = "[forgotten]"


class Forgotten(NamedTuple):
    paths: list[str]
    quoted_in: list[str]
    warning: str | None
    in_git: list[str]  # what git still holds of it, and what to do about that


def forget(memory: Memory, path: str) -> Forgotten:
    """Erase what is at or below `path`, and what was removed from there."""
    if path == "/":
        raise Refused(path, "that would erase everything; name a file or folder of the tree, such as /projects/NAME")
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
        refusals.drop(memory.db, path)
        requests.drop(memory.db, path)
        erasure.blank_asides(memory.db, quotes, partial(_blanked, versions, quotes))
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


def _blanked(versions: list[bytes], quotes: list[str], text: str) -> str:
    """`text` without the lines that quote it. A short quote goes alone, and not from within another word."""
    for whole in (decode(data) or "" for data in versions):
        text = text.replace(whole.strip(), _GONE) if len(whole.strip()) >= _SHORTEST_QUOTE else text
    long = [quote for quote in quotes if len(quote) >= _SHORTEST_QUOTE]
    for quote in set(quotes) - set(long):
        text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(quote)}(?![A-Za-z0-9])", _GONE, text)
    return "\n".join(_GONE if any(quote in line for quote in long) else line for line in text.split("\n"))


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
