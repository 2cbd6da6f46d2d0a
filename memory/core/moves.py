"""Removing and moving. The moves that have a meaning are all here; any other is refused."""

import errno
import stat

from dhee.memory.core import files, places
from dhee.memory.core.memory import Memory
from dhee.memory.learnings import learnings, states
from dhee.store import paths
from dhee.store.documents import SIDE_FILE, Document, revisions
from dhee.store.errors import NotFound, PathError, Refused


def remove(memory: Memory, path: str, *, recursive: bool = False) -> None:
    with memory.change("rm") as writer:
        document = _existing(memory, path)
        inside = memory.documents.below(path) if document.is_dir else []
        if inside and not recursive:
            raise PathError(errno.ENOTEMPTY, path)
        for doomed in (*reversed(inside), document):
            writer.remove(doomed)


def action_for(memory: Memory, source: str, target: str) -> str:
    """What the history will call this move."""
    moved = memory.documents.at(source)
    if moved and (moved.is_aside or (memory.documents.at(target) and _is_fresh(memory, moved))):
        return "write"
    if moved and not moved.is_dir and files.aside_kind(target):
        return "rm"
    state = places.state_of(target)
    return learnings.ACTIONS[state] if state and state != places.state_of(source) else "mv"


def move(memory: Memory, source: str, target: str) -> None:
    with memory.change(action_for(memory, source, target)) as writer:
        moved = _existing(memory, source)
        replaced = memory.documents.at(target)
        if source == target:
            return
        if paths.within(target, source):
            raise PathError(errno.EINVAL, target, "a folder cannot be moved into itself")
        if replaced and replaced.is_dir != moved.is_dir:
            raise PathError(errno.EISDIR if replaced.is_dir else errno.ENOTDIR, target)
        whole_learnings = source == places.learning_root(source) and target == places.learning_root(target)
        in_skills = all(places.learning_root(path) not in (None, path) for path in (source, target))
        tasks = places.shared_kind(source) == places.shared_kind(target) == places.TASK
        if tasks and replaced and not moved.is_aside and paths.split(source)[0] != paths.split(target)[0]:
            raise PathError(errno.EEXIST, target, "another task has this name; give it a new one")
        scratch = not moved.is_dir and (moved.is_aside or files.aside_kind(target))
        entries = places.is_entry(source) and paths.split(source)[0] == paths.split(target)[0]
        if not (
            scratch
            or entries
            or tasks
            or whole_learnings
            or in_skills
            or (places.is_note(source) and places.is_note(target))
        ):
            raise Refused(source, f"moving it to {paths.split(target)[0]} has no meaning; `cp` copies its text")
        if not whole_learnings or scratch:
            files.kind_for(source, moved.mode, aside=moved.kind if moved.is_aside else None)
        if replaced and (
            replaced.is_dir
            or stat.S_IFMT(replaced.mode) != stat.S_IFMT(moved.mode)
            or (replaced.is_aside and not scratch)
        ):
            remove(memory, target)
            replaced = None
        if scratch or replaced or (in_skills and places.SKILL_MD in (moved.name, paths.split(target)[1])):
            # The target keeps its identity and takes the text, as when a tool saves through a temporary file.
            data = memory.documents.read(moved)
            if moved.is_aside and not replaced and (original := _put_aside_as(memory, target, moved)):
                if target == places.learning_root(target):
                    learnings.require_free(memory, target)
                memory.make_parents(writer, target)
                writer.update(original, original._replace(live=True))
            if (replaced or moved.is_aside) and _is_fresh(memory, moved):
                writer.dissolve(moved)
            else:
                writer.remove(moved)
            files.save(memory, target, data, mode=moved.mode)
            files.set_metadata(memory, target, mtime=moved.mtime)
        elif whole_learnings:
            _change_state(memory, moved, target)
        else:
            files.kind_for(target, moved.mode)
            owner = memory.documents.at(f"{places.learning_root(target)}/{places.SKILL_MD}")
            project = (owner or moved).project if in_skills else memory.project_at(target)
            memory.make_parents(writer, target)
            for part in (moved, *memory.documents.below(source)):
                path = target + part.path.removeprefix(source)
                places.check_path(path)
                writer.move(part, path, None if part.is_dir else project)


def _put_aside_as(memory: Memory, path: str, aside: Document) -> Document | None:
    """What was at `path` until it was renamed to this. It comes back with its id, its project and its evidence."""
    last = revisions.last_at(memory.db, path)
    original = last and memory.documents.by_id(last.document.id)
    if not (last and original) or original.live or original.path != path or not original.is_file:
        return None
    is_same_step = any(made.step_id == last.step_id for made in revisions.of_document(memory.db, aside.id)[:1])
    return original if is_same_step else None


def _is_fresh(memory: Memory, document: Document) -> bool:
    """Whether the mount has only just made this file. Whatever its name, it was then made to be renamed."""
    if document.kind not in (places.NOTE, places.SKILL_FILE, SIDE_FILE) or memory.caller.door != "mount":
        return False
    steps = [revision.step for revision in revisions.of_document(memory.db, document.id)]
    since = max([memory.clock() - files.SAME_SAVE, *(snapshot.at for snapshot in revisions.snapshots(memory.db))])
    return all((step.door, step.action) == ("mount", "write") and step.at > since for step in steps)


def _change_state(memory: Memory, learning: Document, target: str) -> None:
    if not learning.is_dir and paths.within(target, places.SKILLS):
        raise Refused(target, f"only a folder with a {places.SKILL_MD} is a skill; promote it to /learnings/promoted")
    files.check_learning_name(target, skill=learning.is_dir)
    states.set_state(memory, learning, places.state_of(target) or "", name=learnings.name_of(target))


def _existing(memory: Memory, path: str) -> Document:
    document = memory.documents.at(path)
    if document is None:
        raise NotFound(path)
    return document
