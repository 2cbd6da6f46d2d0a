"""Forgetting: erasing a document with all of its past, and what was made of it."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from dhee.memory import gate
from dhee.memory.core import Attributes, Document, Memory, kind_of, places, registry, search_index
from dhee.memory.episodes import captured_events, episodes
from dhee.memory.handoffs import handoff
from dhee.memory.learnings import learnings
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.notes import notes
from dhee.memory.past import quotes
from dhee.memory.scenes import scenes
from dhee.memory.team import folders, names
from dhee.memory.text import capture
from dhee.store import (
    checkouts,
    code_index,
    conversations,
    events,
    paths,
    pointers,
    projects,
    refusals,
    synced,
    test_runs,
    upkeep,
)
from dhee.store.database import Database
from dhee.store.documents import erasure, requests, revisions
from dhee.store.errors import DheeError, NotFound, Refused, StoreError
from dhee.store.pointers import Pointer
from dhee.store.projects import Project

_MOMENT = 5.0  # seconds between two records of one thing, such as a call's output and the call
_END = 2000  # bytes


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
    quoted = quotes.of(memory, {document: _versions(memory, document) for document in _with_scenes(memory, find())})
    with db.transaction():
        doomed = _with_scenes(memory, find())
        own, alike = _raw_output_of(memory, doomed)
        raw = {*_pointers(memory, path), *own}
        told = _handoffs_of(memory, doomed)
        doomed += [document for document, blobs in told.items() if blobs >= _blobs(memory, document)]
        partly = [document for document in told if document not in doomed]
        in_git = [copy for feature in registry.features() if feature.copies for copy in feature.copies(memory, doomed)]
        stays = _staying(memory, doomed, path)
        stays += [
            f"{places.POINTERS}/{pointer.name} has the same command and time but other output, and stays"
            for pointer in sorted(alike - raw)
        ]
        if synced.holds_any(db, [document.id for document in partly]):
            in_git.append("the log of `dhee sync` still holds its handoff; to erase that too, forget the whole handoff")
        versions = (data for document in doomed for data in _versions(memory, document))
        erasure.remember_forgotten(db, [*versions, *_import_marks(memory, doomed)])
        refusals.drop(db, path)
        requests.drop(db, path)
        erasure.blank_asides(db, quoted.written, quoted.blanked)
        _drop_running(memory, doomed, _projects(memory, path))
        _drop_what_code_knows(memory, doomed, _projects(memory, path))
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
    """A restore keeps the store that it replaced. Erase there too, and return what stays."""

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


def _raw_output_of(memory: Memory, doomed: list[Document]) -> tuple[set[Pointer], set[Pointer]]:
    """The pointers of these episodes' tool calls, and those that only have the command and the time of one."""
    told = [document for document in doomed if kind_of(document).has_events]
    live, own, alike = pointers.live(memory.db) if told else [], set[Pointer](), set[Pointer]()
    for episode in told:
        calls = [event for event in events.of_episode(memory.db, episode.id) if event.tool]
        named = {name for call in calls for name in re.findall(rf"{places.POINTERS}/([\w-]+)", call.output)}
        own |= {pointer for pointer in live if pointer.name in named}
        end = revisions.of_document(memory.db, episode.id)[-1].step.at
        for pointer in live:
            if pointer.project == episode.project and episode.at - _MOMENT <= pointer.at <= end:
                commands = (pointer.command, pointer.command.removeprefix("grep "))
                if outputs := [call.output for call in calls if call.text.strip() in commands]:
                    (own if _is_among(memory, pointer, outputs) else alike).add(pointer)
    return own, alike


def _is_among(memory: Memory, pointer: Pointer, outputs: list[str]) -> bool:
    """An episode keeps the two ends of an output, or none of it. Another conversation may have run the same command."""
    raw = (pointers.read(memory.db, pointer, start, _END) for start in (0, max(0, pointer.size - _END)))
    head, tail = (capture.clean(data.decode(errors="replace")).strip() for data in raw)
    first, last = head.partition("\n")[0][:80], tail.rpartition("\n")[2][-80:]
    return any(not output or (first in output and last in output) for output in outputs)


def _doomed(memory: Memory, path: str) -> list[Document]:
    found = _ever_at(memory, path)
    for project in _projects(memory, path):
        found += (own := memory.documents.ever_of_project(project.id))
        skills = {d.folder for d in own if d.live and learnings.is_skill(d)}
        for folder in (*skills, places.artifacts_folder(project.name)):
            found += _ever_at(memory, folder)
    entries = folders.entries_of(found)
    mirrors = (
        memory.documents.by_origin(names.origin(checkout, entry), checkout.project)
        for checkout in checkouts.every(memory.db)
        for entry in entries
    )
    return list(dict.fromkeys([*found, *filter(None, mirrors)]))


def _with_scenes(memory: Memory, doomed: list[Document]) -> list[Document]:
    """A scene goes with the last of the episodes that it was made from."""
    numbers, documents = {document.id for document in doomed}, memory.documents
    made = {d for source in doomed for d in documents.linked(source.id, learnings.DERIVED_FROM, outward=False)}
    alone = (
        d
        for d in made
        if scenes.is_scene(d) and {s.id for s in documents.linked(d.id, learnings.DERIVED_FROM)} <= numbers
    )
    return list(dict.fromkeys([*doomed, *alone]))


def _ever_at(memory: Memory, path: str) -> list[Document]:
    ever = {revision.document.id for revision in revisions.touching(memory.db, path)}
    now = [memory.documents.at(path), *memory.documents.below(path)]
    found = {**memory.documents.by_ids(list(ever)), **{document.id: document for document in now if document}}
    return [document for document in found.values() if paths.within(document.path, path)]


def _handoffs_of(memory: Memory, doomed: list[Document]) -> dict[Document, set[int]]:
    """The other handoffs that tell of these episodes or scenes, each with the blobs of the versions that do."""
    told = [document for document in doomed if kind_of(document).has_events]
    marks = tuple(f"{handoff.episode_line(episode.path)}\n".encode() for episode in told)
    summaries = [
        (episode, f"\n\n{event.text}\n".encode())
        for episode in told
        for event in events.outline(memory.db, episode.id)
        if event.role == "checkpoint"
    ]
    # A handoff names the other open scenes too, by their paths at that time.
    cards = (r.document for d in doomed if scenes.is_scene(d) for r in revisions.of_document(memory.db, d.id))
    named = {f"{card.path}{end}".encode() for card in cards for end in " \n"}
    origins, found = {document.origin for document in doomed}, dict[Document, set[int]]()
    for document in set(memory.documents.older(places.HANDOFF, float("inf"))) - set(doomed) if marks or named else ():
        for version in (revision.document for revision in revisions.of_document(memory.db, document.id)):
            data = memory.documents.read(version)
            # After a sync, a checkpoint and its episode have only their project, their time and their words in common.
            is_its_own = f"episode:{document.uid}:{version.blob}" in origins or any(
                episode.project == version.project and abs(episode.at - version.at) < _MOMENT and data.endswith(summary)
                for episode, summary in summaries
            )
            if version.blob and (is_its_own or data.endswith(marks) or any(path in data for path in named)):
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


def _drop_what_code_knows(memory: Memory, doomed: list[Document], whole_projects: list[Project]) -> None:
    """The test runs of an episode's time, and a project's index with all of its runs."""
    for episode in (document for document in doomed if kind_of(document).has_events):
        end = revisions.of_document(memory.db, episode.id)[-1].step.at
        test_runs.drop(memory.db, episode.project, episode.at - _MOMENT, end)
    for project in whole_projects:
        test_runs.drop(memory.db, project.id)
        for alias in (alias for alias in projects.aliases(memory.db, project.id) if alias.startswith("folder:")):
            code_index.remove(code_index.path_for(memory.home.data, alias.removeprefix("folder:")))


def _staying(memory: Memory, doomed: list[Document], path: str) -> list[str]:
    made = (d for source in doomed for d in memory.documents.linked(source.id, learnings.DERIVED_FROM, outward=False))
    own = {project.id for project in _projects(memory, path)}
    widened = [d for d in learnings.every(memory) if LearningAttributes.of(d).from_project in own] if own else []
    left = sorted({places.root_of(d.path) for d in {*made, *widened} - set(doomed) if d.live})
    names = [f"the name and remotes of {places.project_folder(p.name)} stay" for p in _projects(memory, path)]
    once_there = {revision.document.id for revision in revisions.touching(memory.db, path)} - {d.id for d in doomed}
    moved = sorted(
        document.path + ("" if document.live else " (in its history)")
        for document in memory.documents.by_ids(list(once_there)).values()
        if document.is_file and not paths.within(document.path, path)
    )
    return [
        *(f"{made} was made from it, and stays" for made in left),
        *(f"{elsewhere} was moved out of it, and stays" for elsewhere in moved),
        *names,
    ]


def _versions(memory: Memory, document: Document) -> list[bytes]:
    """A document's texts, newest first. An episode has one for each turn, so it is known by its events instead."""
    if kind_of(document).has_events:
        return []
    past = [revision.document for revision in revisions.of_document(memory.db, document.id)]
    distinct = {(version.blob, version.size): version for version in (*past, document)}
    return [memory.documents.read(version) for version in reversed(distinct.values())]


def _import_marks(memory: Memory, doomed: list[Document]) -> list[bytes]:
    """What an importer knows these documents by, beside their texts. See `imports.put`."""
    origins = [d.origin for d in doomed if d.origin and (not notes.is_gist(d.origin) or Attributes.of(d).source)]
    origins += [f"entry:{entry}" for entry in folders.entries_of(doomed)]
    told = [episodes.identity(events.outline(memory.db, d.id)) for d in doomed if kind_of(d).has_events]
    return [origin.encode() for origin in origins] + told
