"""Forgetting: erasing a document with all of its past, and what was made of it."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dhee.memory import gate
from dhee.memory.core import Document, Memory, places, search_index
from dhee.memory.episodes import captured_events, episodes
from dhee.memory.handoffs import handoff
from dhee.memory.learnings import learnings
from dhee.memory.past import quotes
from dhee.memory.team import folders
from dhee.memory.text.secrets import mask
from dhee.store import checkouts, conversations, events, paths, pointers, projects, refusals, synced, upkeep
from dhee.store.database import Database
from dhee.store.documents import erasure, requests, revisions
from dhee.store.errors import DheeError, NotFound, Refused, StoreError
from dhee.store.pointers import Pointer
from dhee.store.projects import Project


class Forgotten(NamedTuple):
    paths: list[str]
    quoted_in: list[str]
    warning: str | None
    in_git: list[str]  # what git still holds of it, and what to do about that
    stays: list[str]  # what else is left of it, each with the reason


def forget(memory: Memory, path: str) -> Forgotten:
    """Erase what is at or below `path`, and what was removed from there. Of a project, all that belongs to it."""
    if path == "/":
        raise Refused(path, "that would erase everything; name a file or folder of the tree, such as /projects/NAME")
    if not (_pointers(memory, path) or _projects(memory, path) or _doomed(memory, path)):
        raise NotFound(path, "nothing is or was stored there")
    if gate.is_unchecked(memory):
        raise gate.ask(memory, path, "forget", "forgetting cannot be undone")
    return erase(memory, lambda: _doomed(memory, path), path)


def erase(memory: Memory, find: Callable[[], list[Document]], path: str) -> Forgotten:
    """`find` is asked again under the write lock. `path` is what refusals and requests know the documents by."""
    captured_events.take_all_deferred(memory.db)
    upkeep.clear_leftovers(memory.db)
    uids = [document.uid for document in find()]
    gone = _erase(memory, find, path)
    for file in upkeep.kept_copies(memory.db):
        gone.stays.extend(_erase_in_copy(memory.in_database(Database(file)), uids, path, gone))
    return gone


def _erase(memory: Memory, find: Callable[[], list[Document]], path: str) -> Forgotten:
    db = memory.db
    quoted = quotes.of(memory, {document: _versions(memory, document) for document in find()})  # It reads every text.
    with db.transaction():
        doomed, raw = find(), _pointers(memory, path)
        told = _handoffs_of(memory, doomed)
        doomed += [document for document, blobs in told.items() if blobs >= _blobs(memory, document)]
        partly = [document for document in told if document not in doomed]
        in_git, stays = _in_git(memory, doomed), _staying(memory, doomed, path)
        if synced.holds_any(db, [document.id for document in partly]):
            in_git.append("the log of `dhee sync` still holds its handoff; to erase that too, forget the whole handoff")
        versions = (data for document in doomed for data in _versions(memory, document))
        erasure.remember_forgotten(db, [*versions, *_import_keys(memory, doomed)])
        refusals.drop(db, path)
        requests.drop(db, path)
        erasure.blank_asides(db, quoted.written, quoted.blanked)
        _drop_running(memory, doomed, _projects(memory, path))
        for pointer in raw:
            pointers.erase(db, pointer)
        for document in partly:
            erasure.delete_versions(db, document.id, told[document])
            if (left := memory.documents.by_id(document.id)) and left.live:
                search_index.index(memory, left)
        erasure.erase(db, doomed)
    warning = None
    try:
        erasure.scrub(db)
    except StoreError as error:
        warning = f"its bytes may still lie in free parts of the database ({error}); run `dhee doctor --fix`"
    gone = {document.path for document in doomed if not document.is_dir}
    gone |= {paths.join(places.POINTERS, pointer.name) for pointer in raw}
    gone |= {f"{document.path} (the versions that told of it)" for document in partly}
    return Forgotten(sorted(gone), quotes.places_quoting(memory, quoted), warning, in_git, stays)


def _erase_in_copy(copy: Memory, uids: list[str], path: str, gone: Forgotten) -> list[str]:
    """A restore keeps the store that it replaced. Gives what stays there."""

    def find() -> list[Document]:
        return list(dict.fromkeys([*filter(None, map(copy.documents.by_uid, uids)), *_doomed(copy, path)]))

    try:
        if not (find() or _pointers(copy, path)):
            return []
        there = _erase(copy, find, path)
        is_clean = not there.warning and set(there.quoted_in) <= set(gone.quoted_in)
        return [] if is_clean else [f"{copy.db.path}, which a restore kept, still quotes it; delete that file"]
    except DheeError:
        return [f"{copy.db.path}, which a restore kept, cannot be opened and may hold it; delete that file"]
    finally:
        copy.db.close()


def _projects(memory: Memory, path: str) -> list[Project]:
    return [p for p in projects.every(memory.db) if paths.within(places.project_folder(p.name), path)]


def _pointers(memory: Memory, path: str) -> list[Pointer]:
    named = pointers.find(memory.db, path.removeprefix(places.POINTERS + "/"))
    return [named] if named else [p for own in _projects(memory, path) for p in pointers.of_project(memory.db, own.id)]


def _doomed(memory: Memory, path: str) -> list[Document]:
    found = _ever_at(memory, path)
    for project in _projects(memory, path):
        found += (own := memory.documents.ever_of_project(project.id))
        skills = {d.folder for d in own if d.live and d.kind == places.LEARNING and learnings.is_skill(d)}
        for folder in (*skills, places.artifacts_folder(project.name)):
            found += _ever_at(memory, folder)
    entries = {document.attributes["entry"] for document in found if "entry" in document.attributes}
    mirrors = (
        memory.documents.by_origin(folders.origin(checkout, entry), checkout.project)
        for checkout in checkouts.every(memory.db)
        for entry in entries
    )
    return list(dict.fromkeys([*found, *filter(None, mirrors)]))


def _ever_at(memory: Memory, path: str) -> list[Document]:
    ever = {revision.document.id for revision in revisions.touching(memory.db, path)}
    now = [memory.documents.at(path), *memory.documents.below(path)]
    found = {**memory.documents.by_ids(list(ever)), **{document.id: document for document in now if document}}
    return [document for document in found.values() if paths.within(document.path, path)]


def _handoffs_of(memory: Memory, doomed: list[Document]) -> dict[Document, set[int]]:
    """The other handoffs that tell of these episodes, each with the blobs of the versions that do."""
    marks = set()
    for episode in (document for document in doomed if document.kind == places.EPISODE):
        marks.add(f"{handoff.episode_line(episode.path)}\n".encode())
        checkpoints = (event for event in events.outline(memory.db, episode.id) if event.role == "checkpoint")
        marks |= {f"\n\n{event.text}\n".encode() for event in checkpoints}
    origins, found = {document.origin for document in doomed}, dict[Document, set[int]]()
    for document in set(memory.documents.older(places.HANDOFF, float("inf"))) - set(doomed) if marks else ():
        for version in (revision.document for revision in revisions.of_document(memory.db, document.id)):
            is_its_own = f"episode:{document.uid}:{version.blob}" in origins
            if version.blob and (is_its_own or memory.documents.read(version).endswith(tuple(marks))):
                found.setdefault(document, set()).add(version.blob)
    return found


def _blobs(memory: Memory, document: Document) -> set[int | None]:
    return {revision.document.blob for revision in revisions.of_document(memory.db, document.id)}


def _drop_running(memory: Memory, doomed: list[Document], whole_projects: list[Project]) -> None:
    """What hooks have captured since the last stop belongs to an episode, or a project, too."""
    aliases = (alias for project in whole_projects for alias in projects.aliases(memory.db, project.id))
    roots = [os.path.dirname(alias.removeprefix("folder:")) for alias in aliases if alias.endswith("/.git")]
    origins = {document.origin for document in doomed}
    for running in conversations.unfinished(memory.db, float("inf")):
        is_inside = any(paths.within(running.folder, root) for root in roots)
        if is_inside or f"episode:{running.host}:{running.session}" in origins:
            conversations.drop_captured(memory.db, running)


def _staying(memory: Memory, doomed: list[Document], path: str) -> list[str]:
    made = (d for source in doomed for d in memory.documents.linked(source.id, learnings.DERIVED_FROM, outward=False))
    own = {project.id for project in _projects(memory, path)}
    widened = [d for d in learnings.every(memory) if d.attributes.get("from") in own] if own else []
    left = sorted({places.root_of(d.path) for d in {*made, *widened} - set(doomed) if d.live})
    names = [f"the name and remotes of {places.project_folder(p.name)} stay" for p in _projects(memory, path)]
    return [f"{path} was made from it, and stays" for path in left] + names


def _in_git(memory: Memory, doomed: Sequence[Document]) -> list[str]:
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


def _skills_holding(memory: Memory, doomed: Sequence[Document]) -> list[Document]:
    roots = {places.learning_root(document.path) for document in doomed if document.kind == places.SKILL_FILE}
    return [main for root in roots if (main := memory.documents.at(f"{root}/{places.SKILL_MD}"))]


def _versions(memory: Memory, document: Document) -> list[bytes]:
    """Newest first. An episode has none here: it is known by its events, and has a version for each turn."""
    if document.kind == places.EPISODE:
        return []
    past = [revision.document for revision in revisions.of_document(memory.db, document.id)]
    distinct = {(version.blob, version.size): version for version in (*past, document)}
    return [memory.documents.read(version) for version in reversed(distinct.values())]


def _import_keys(memory: Memory, doomed: list[Document]) -> list[bytes]:
    origins = [(d.origin or "").encode() for d in doomed if d.kind != places.NOTE or "source" in d.attributes]
    origins += [f"entry:{d.attributes['entry']}".encode() for d in doomed if "entry" in d.attributes]
    return origins + [episodes.identity(events.outline(memory.db, d.id)) for d in doomed if d.kind == places.EPISODE]
