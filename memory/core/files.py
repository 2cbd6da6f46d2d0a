"""Writing files and folders. What a user writes is kept byte for byte."""

import errno
import re
import stat

from dhee.memory import gate
from dhee.memory.core import places
from dhee.memory.core.memory import Memory
from dhee.memory.handoffs import handoff
from dhee.memory.learnings import learnings
from dhee.memory.messages.messages import require_appended
from dhee.memory.text.markdown import front_matter
from dhee.store import paths
from dhee.store.documents import FILE, FOLDER, SCRATCH, SIDE_FILE, Document, Writer, revisions
from dhee.store.errors import PathError, Refused
from dhee.store.text import NOT_TEXT, decode, is_text

SAME_SAVE = 5.0  # seconds between the stages of one tool's save


def kind_at(memory: Memory, path: str, mode: int = FILE, *, private: bool = False) -> str:
    """The kind of document that a write to `path` goes to. Refuses one that could never succeed."""
    existing = memory.documents.at(path)
    if existing and existing.is_dir:
        raise PathError(errno.EISDIR, path)
    aside = (existing.kind if existing.is_aside else None) if existing else aside_kind(path, private=private)
    kind = kind_for(path, mode, aside=aside)
    if kind == places.ENTRY:
        from dhee.memory.team import folders

        folders.require_linked(memory, path)
    if kind == places.LEARNING and not existing and path == places.learning_root(path):
        twin = _candidate_twin(memory, path)
        learnings.require_free(memory, path, apart_from=twin.path if twin and twin.is_file else "")
    return kind


def save(memory: Memory, path: str, data: bytes, *, mode: int | None = None, private: bool = False) -> Document:
    """Make `data` the content of `path`. A document that is there keeps its identity."""
    places.check_size(path, len(data))
    with memory.change("write") as writer:
        kind = kind_at(memory, path, mode or FILE, private=private)
        if kind in (places.LEARNING, places.HANDOFF, places.ENTRY) and not is_text(data):
            raise PathError(errno.EINVAL, path, f"this {kind} must be text, and is {NOT_TEXT}")
        document = memory.documents.at(path)
        if document and memory.documents.read(document) == data:
            pass
        elif kind == places.HANDOFF:
            document, _ = handoff.write(memory, path, data, decode(data))
        elif document:
            if kind == places.BROADCASTS:
                require_appended(path, memory.documents.read(document), data)
            document = writer.update(document, document, data)
        else:
            document = _create(memory, writer, path, kind, data, mode or FILE)
        if mode and mode != document.mode:
            writer.set_metadata(document, mode, document.mtime)
        if kind in (places.LEARNING, places.SKILL_FILE):
            _absorb_twin(memory, writer, places.root_of(path))
        return memory.documents.at(path) or document


def append(memory: Memory, path: str, more: bytes, *, mode: int | None = None, private: bool = False) -> Document:
    """A note may be a long log, so it is added to without being read."""
    with memory.change("write") as writer:
        document = memory.documents.at(path)
        if document and document.kind == places.NOTE and mode in (None, document.mode):
            places.check_size(path, document.size + len(more))
            return writer.append(document, more)
        earlier = memory.documents.read(document) if document else b""
        return save(memory, path, earlier + more, mode=mode, private=private)


def make_folder(memory: Memory, path: str, mode: int = FOLDER) -> None:
    kind = kind_for(path, mode)
    with memory.change("mkdir") as writer:
        if memory.documents.at(path):
            raise PathError(errno.EEXIST, path)
        if path == places.learning_root(path):
            twin = _candidate_twin(memory, path)
            learnings.require_free(memory, path, apart_from=twin.path if twin and twin.is_dir else "")
        memory.project_at(path)
        memory.make_parents(writer, path)
        writer.create(path, kind, None, mode=mode)


def set_metadata(memory: Memory, path: str, *, permissions: int | None = None, mtime: int | None = None) -> None:
    with memory.change("chmod", durable=False) as writer:
        if document := memory.documents.at(path):
            mode = document.mode if permissions is None else stat.S_IFMT(document.mode) | permissions
            if document.kind == places.SKILL_FILE and mode & ~document.mode & 0o111:
                gate.check_text(memory, path)
            writer.set_metadata(document, mode, document.mtime if mtime is None else mtime)


def bring_back(memory: Memory, path: str) -> None:
    """If the mount has only just removed `path`, take that back: the file is about to be written anew.

    vim and `mv` from another disk save that way. So the save is one revision, and if it is refused the old text stays.
    """
    if _just_removed(memory, path) is None:
        return
    with memory.change("write", durable=False, gated=False) as writer:
        if found := _just_removed(memory, path):
            removed, revision = found
            memory.make_parents(writer, path)
            restored = writer.update(removed, removed._replace(live=True))
            if writer.retract(restored, revision):
                writer.retract(restored, writer.revisions[restored.id])


def _just_removed(memory: Memory, path: str) -> tuple[Document, int] | None:
    last = revisions.last_at(memory.db, path)
    if last is None or last.document.live or last.step.door != "mount" or not last.document.is_file:
        return None
    document = memory.documents.by_id(last.document.id)
    fresh = last.step.action == "rm" and memory.clock() - last.step.at < SAME_SAVE
    taken = memory.documents.at(path) or (
        path == places.learning_root(path) and learnings.namesakes(memory, learnings.name_of(path))
    )
    return (document, last.id) if fresh and not taken and document and not document.live else None


def _create(memory: Memory, writer: Writer, path: str, kind: str, data: bytes, mode: int) -> Document:
    project = memory.project_at(path)
    attributes = None
    if kind in (places.LEARNING, places.SKILL_FILE):
        gate.check_text(memory, path)
        own = memory.own_project()
        project = own and own.id
        attributes = {"from": project}
        if main := memory.documents.at(f"{places.learning_root(path)}/{places.SKILL_MD}"):
            project = main.project
        elif asks_to_be_global(data):
            project = None
    memory.make_parents(writer, path)
    return writer.create(path, kind, data, project=project, mode=mode, attributes=attributes)


def asks_to_be_global(data: bytes) -> bool:
    return learnings.SCOPES.get(front_matter(decode(data)).text("scope")) == "global"


def _candidate_twin(memory: Memory, root: str) -> Document | None:
    """The candidate that a promoted learning of the same name would be a copy of."""
    if places.state_of(root) != "promoted":
        return None
    return memory.documents.at(paths.join(places.STATES["candidate"], paths.split(root)[1]))


def _absorb_twin(memory: Memory, writer: Writer, root: str) -> None:
    """Copying a candidate among the promoted promotes it, once all of its files have arrived."""
    twin = _candidate_twin(memory, root)
    if twin is None:
        return
    parts = [twin, *memory.documents.below(twin.path)]
    copies = {part: memory.documents.at(root + part.path.removeprefix(twin.path)) for part in parts}
    if not all(copy and copy.is_dir == part.is_dir for part, copy in copies.items() if not part.is_aside):
        return
    for part, copy in copies.items():
        if copy and part.kind == places.LEARNING and _is_anothers(memory, part, copy):
            raise PathError(errno.EEXIST, root, f"the name is taken by {twin.path}, of another project; pick another")
    for part, copy in copies.items():
        if copy is None or part.is_dir:
            writer.remove(part)
            continue
        data = memory.documents.read(copy)
        writer.remove(copy)
        moved = writer.move(part, copy.path, part.project)
        writer.update(moved, moved, data)


def _is_anothers(memory: Memory, candidate: Document, written: Document) -> bool:
    """Whether the two only happen to share a name."""
    own = memory.project()
    is_elsewhere = memory.checkout is not None and candidate.project not in (None, own and own.id)
    return is_elsewhere and memory.documents.read(candidate) != memory.documents.read(written)


_SCRATCH = (
    r"\..*\.sw[a-px]|\.sw[a-px]|.*~|4913|5036|5159|\.#.*|#.*#|\.DS_Store|\._.*|\.goutputstream-.*|.*___jb_(tmp|old)___"
    r"|.*\.(tmp|temp|crswap|kate-swp|vsctmp)|.*\.tmp[.-]?[\d.a-f-]+"
)
_SIDE = r".*\.(bak|orig|rej|new|part)"
# The names that sed, perl, rsync and mkstemp make. `sediments` fits too, so they count only for a file that is made
# as mkstemp makes it, and not if they read as a word.
_RANDOM = r"(?a)(sed|XX)(?![a-z]{6})\w{6}|\..+\.(?![a-z]{6})\w{6}|\.?tmp\.?(?![a-z]+\.)\w{6,10}(\.\w+)?"
_RANDOM_BESIDE_MARKDOWN = r"(?a)(sed|XX)\w{6}|\..*\w{6}|\.?tmp\.?\w{6,10}(\.\w+)?"


def aside_kind(path: str, *, private: bool = False) -> str | None:
    """The kind of a file that is no memory. `private` says that it is created exclusively, for its owner alone."""
    name = paths.split(path)[1]
    if "/.git/" in path or re.fullmatch(_SIDE, name):
        return SIDE_FILE
    # Where only Markdown files have a meaning, `lesson.md.12345` can only be on its way to `lesson.md`.
    strict = places.learning_root(path) == path or _in_handoffs(path) or places.is_entry(path)
    temporary = private and re.fullmatch(_RANDOM_BESIDE_MARKDOWN if strict else _RANDOM, name)
    if temporary or re.fullmatch(_SCRATCH, name) or (strict and ".md." in name and not name.endswith(".md")):
        return SCRATCH
    return None


def kind_for(path: str, mode: int, *, aside: str | None = None) -> str:
    """The kind of document that a new file, folder or link at `path` would be. Refuses one that has no meaning."""
    places.check_path(path)
    is_dir = stat.S_ISDIR(mode)
    area = places.area_of(path)
    if area is None or area == path:
        raise Refused(path, "nothing can be made here; notes go in /memories or /repo/memories")
    if shared := places.shared_kind(path):
        if not stat.S_ISREG(mode):
            raise Refused(path, "a task is one file")
        return aside or shared
    if places.is_entry(path):
        if (
            not stat.S_ISREG(mode)
            or paths.split(path)[0] != area
            or not (aside or re.search(r"/[^./][^/]*\.md$", path))
        ):
            raise Refused(path, "an entry is one file named NAME.md")
        return aside or places.ENTRY
    state = places.state_of(path)
    if not (places.is_note(path) or state in ("candidate", "promoted") or _in_handoffs(path)):
        raise Refused(path, _closed(area))
    if aside and not is_dir:
        return aside
    if places.is_note(path):
        return places.FOLDER if is_dir else places.NOTE
    if state:
        return _learning_kind(path, area, mode)
    if not stat.S_ISREG(mode) or paths.split(path)[1] != places.LATEST:
        raise Refused(path, f"only {places.LATEST} can be written here")
    return places.HANDOFF


def _learning_kind(path: str, area: str, mode: int) -> str:
    root = places.learning_root(path)
    is_dir = stat.S_ISDIR(mode)
    if path != root:
        is_main = stat.S_ISREG(mode) and path == f"{root}/{places.SKILL_MD}"
        return places.FOLDER if is_dir else places.LEARNING if is_main else places.SKILL_FILE
    if is_dir and area == places.STATES["promoted"]:
        raise Refused(path, f"a promoted skill's folder goes in {places.SKILLS}")
    if not is_dir and area == places.SKILLS:
        raise Refused(path, f"a skill is a folder with a {places.SKILL_MD}; a lesson goes in /learnings")
    if stat.S_ISLNK(mode):
        raise Refused(path, "a learning cannot be a link")
    check_learning_name(path, skill=is_dir)
    return places.FOLDER if is_dir else places.LEARNING


def check_learning_name(path: str, *, skill: bool) -> None:
    if path.endswith(".md") == skill or path.endswith("/.md"):
        raise PathError(errno.EINVAL, path, "a lesson is a file named NAME.md, and a skill a folder named NAME")


def _in_handoffs(path: str) -> bool:
    return paths.split(paths.split(path)[0])[0] == places.handoffs_folder(places.project_name(path))


def _closed(area: str) -> str:
    if area == places.EPISODES:
        return "episodes can only be removed; `checkpoint` and `dhee import episodes` add them"
    if area == "/artifacts":
        return "artifacts can only be removed; edit the source and run `dhee ingest` again"
    if area in places.WITHHELD:
        return "rejected and archived learnings are not edited; `mv` one back to /learnings/candidates first"
    if area.endswith("/shared"):
        return "add to `broadcasts` with >>, or write a task into tasks/open"
    return "nothing can be written here"
