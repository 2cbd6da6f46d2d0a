"""What writing and moving mean among the learnings. Moving one to another state's folder gives it that state."""

import errno
import stat
from functools import partial

from dhee.memory import gate
from dhee.memory.core import Document, Memory, View, files, moves, places, registry
from dhee.memory.core.declarations import Move
from dhee.memory.learnings import learnings, states
from dhee.memory.learnings.feature import LearningAttributes
from dhee.store import paths
from dhee.store.errors import PathError, Refused


def skill_names(view: View) -> list[str]:
    return [folder.name for folder in view.documents.children(places.SKILLS) if folder.is_dir]


def skill_link(view: View, name: str) -> str | None:
    folder = view.documents.at(paths.join(places.SKILLS, name))
    return folder.path if folder and folder.is_dir else None


def admits(path: str, mode: int, aside: str | None) -> str:
    root, area, is_dir = places.learning_root(path), places.area_of(path), stat.S_ISDIR(mode)
    if aside and not is_dir:
        return aside
    if path != root:
        is_main = stat.S_ISREG(mode) and path == f"{root}/{places.SKILL_MD}"
        return registry.FOLDER if is_dir else places.LEARNING if is_main else places.SKILL_FILE
    if is_dir and area == places.STATES["promoted"]:
        raise Refused(path, f"a promoted skill's folder goes in {places.SKILLS}")
    if not is_dir and area == places.SKILLS:
        raise Refused(path, f"a skill is a folder with a {places.SKILL_MD}; a lesson goes in /learnings")
    if stat.S_ISLNK(mode):
        raise Refused(path, "a learning cannot be a link")
    _check_name(path, skill=is_dir)
    return registry.FOLDER if is_dir else places.LEARNING


def _check_name(path: str, *, skill: bool) -> None:
    if path.endswith(".md") == skill or path.endswith("/.md"):
        raise PathError(errno.EINVAL, path, "a lesson is a file named NAME.md, and a skill a folder named NAME")


def check(memory: Memory, path: str, is_dir: bool) -> None:
    """A new learning needs a free name, unless it is the copy of a candidate that is being promoted."""
    if path == places.learning_root(path) and not memory.documents.at(path):
        twin = _candidate_twin(memory, path)
        learnings.require_free(memory, path, apart_from=twin.path if twin and twin.is_dir == is_dir else "")


def require_free(memory: Memory, path: str) -> None:
    if path == places.learning_root(path):
        learnings.require_free(memory, path)


def save(memory: Memory, path: str, kind: str, data: bytes, mode: int | None) -> Document:
    owner = None
    if not memory.documents.at(path):
        gate.check_text(memory, path)
        own, main = memory.own_project(), memory.documents.at(f"{places.learning_root(path)}/{places.SKILL_MD}")
        project = main.project if main else None if learnings.asks_to_be_global(data) else own and own.id
        owner = project, LearningAttributes(from_project=own and own.id)
    document = files.store(memory, path, kind, data, mode, owner)
    _absorb_twin(memory, places.root_of(path))
    return document


def _candidate_twin(memory: Memory, root: str) -> Document | None:
    """The candidate that a promoted learning of the same name would be a copy of."""
    if places.state_of(root) != "promoted":
        return None
    return memory.documents.at(paths.join(places.STATES["candidate"], paths.split(root)[1]))


def _absorb_twin(memory: Memory, root: str) -> None:
    """Copying a candidate among the promoted promotes it, once all of its files have arrived."""
    twin = _candidate_twin(memory, root)
    if twin is None:
        return
    parts = [twin, *memory.documents.below(twin.path)]
    copies = {part: memory.documents.at(root + part.path.removeprefix(twin.path)) for part in parts}
    if not all(copy and copy.is_dir == part.is_dir for part, copy in copies.items() if not part.is_aside):
        return
    for part, copy in copies.items():
        if copy and learnings.is_learning(part) and _is_anothers(memory, part, copy):
            raise PathError(errno.EEXIST, root, f"the name is taken by {twin.path}, of another project; pick another")
    with memory.change("write") as writer:
        for part, copy in copies.items():
            if copy is None or part.is_dir:
                writer.remove(part)
                continue
            data = memory.documents.read(copy)
            writer.remove(copy)
            moved = writer.move(part, copy.path, part.project)
            writer.update(moved, moved, data)


def _is_anothers(memory: Memory, candidate: Document, written: Document) -> bool:
    """Whether the candidate is another project's, and only happens to have the name of what was written."""
    own = memory.project()
    is_elsewhere = memory.checkout is not None and candidate.project not in (None, own and own.id)
    return is_elsewhere and memory.documents.read(candidate) != memory.documents.read(written)


def on_move(memory: Memory, moved: Document, target: str) -> Move | None:
    """A whole learning moves between states, and a skill's file between skills."""
    if all(path == places.learning_root(path) for path in (moved.path, target)):
        return _change_state
    if not (places.is_in_a_skill(moved.path) and places.is_in_a_skill(target)):
        return None
    files.kind_for(moved.path, moved.mode)
    if places.SKILL_MD in (moved.name, paths.split(target)[1]):
        return moves.save_as  # That name decides the file's kind, which a document keeps for life.
    return partial(
        moves.relocate, like=memory.documents.at(f"{places.learning_root(target)}/{places.SKILL_MD}") or moved
    )


def _change_state(memory: Memory, learning: Document, target: str) -> None:
    if not learning.is_dir and paths.within(target, places.SKILLS):
        raise Refused(target, f"only a folder with a {places.SKILL_MD} is a skill; promote it to /learnings/promoted")
    _check_name(target, skill=learning.is_dir)
    states.set_state(memory, learning, places.state_of(target) or "candidate", name=learnings.name_of(target))
