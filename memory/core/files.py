"""Writing files and folders. What a user writes is kept byte for byte."""

import errno
import re
import stat

from dhee.memory import gate
from dhee.memory.core import Attributes, Document, Memory, kind_of, places, registry
from dhee.store import paths
from dhee.store.documents import FILE, FOLDER, SCRATCH, SIDE_FILE, revisions
from dhee.store.errors import PathError, Refused
from dhee.store.text import NOT_TEXT, is_text

SAME_SAVE = 5.0  # seconds between the stages of one tool's save


def kind_for(path: str, mode: int, *, aside: str | None = None) -> str:
    """The kind of document that a new file, folder or link at `path` would be. Refuses one that has no meaning.

    `aside` is the file's kind if its name says that it is no memory, as an editor's swap file.
    """
    places.check_path(path)
    area, top = registry.stored_area(path)
    if top in (None, path):
        raise Refused(path, "nothing can be made here; notes go in /memories or /repo/memories")
    if area.admits:
        return area.admits(path, mode, aside)
    if area.kind is None:
        raise Refused(path, area.refusal)
    return registry.FOLDER if stat.S_ISDIR(mode) else aside or area.kind


def kind_at(memory: Memory, path: str, mode: int = FILE, *, private: bool = False) -> str:
    """The kind of document that a write to `path` goes to. Refuses one that could never succeed."""
    existing = memory.documents.at(path)
    if existing and existing.is_dir:
        raise PathError(errno.EISDIR, path)
    aside = (existing.kind if existing.is_aside else None) if existing else aside_kind(path, private=private)
    kind = kind_for(path, mode, aside=aside)
    if not aside and (check := registry.area_at(path).check):
        check(memory, path, False)
    return kind


def require_free(memory: Memory, path: str) -> None:
    """Refuse to bring a document back to `path` if its area has given that name to another since."""
    if require := registry.area_at(path).require_free:
        require(memory, path)


def save(memory: Memory, path: str, data: bytes, *, mode: int | None = None, private: bool = False) -> Document:
    """Make `data` the content of `path`. A document that is there keeps its identity."""
    places.check_size(path, len(data))
    with memory.change("write"):
        kind = registry.kinds()[kind_at(memory, path, mode or FILE, private=private)]
        if kind.must_be_text and not is_text(data):
            raise PathError(errno.EINVAL, path, f"this {kind.name} must be text, and is {NOT_TEXT}")
        document = (kind.save or store)(memory, path, kind.name, data, mode)
        return memory.documents.at(path) or document


def store(
    memory: Memory,
    path: str,
    kind: str,
    data: bytes,
    mode: int | None,
    owner: tuple[int | None, Attributes] | None = None,
) -> Document:
    """The plain way to save. `owner` gives a new file its project and attributes, where its path names no project."""
    with memory.change("write") as writer:
        if document := memory.documents.at(path):
            document = writer.update(document, document, data)
            if mode and mode != document.mode:
                writer.set_metadata(document, mode, document.mtime)
            return document
        project, attributes = owner or (memory.project_at(path), None)
        memory.make_parents(writer, path)
        return writer.create(path, kind, data, project=project, mode=mode or FILE, attributes=attributes)


def append(memory: Memory, path: str, more: bytes, *, mode: int | None = None, private: bool = False) -> Document:
    with memory.change("write") as writer:
        document = memory.documents.at(path)
        if document and kind_of(document).is_log and mode in (None, document.mode):
            places.check_size(path, document.size + len(more))
            return writer.append(document, more)
        earlier = memory.documents.read(document) if document else b""
        return save(memory, path, earlier + more, mode=mode, private=private)


def make_folder(memory: Memory, path: str, mode: int = FOLDER) -> None:
    kind = kind_for(path, mode)
    with memory.change("mkdir") as writer:
        if memory.documents.at(path):
            raise PathError(errno.EEXIST, path)
        if check := registry.area_at(path).check:
            check(memory, path, True)
        memory.project_at(path)
        memory.make_parents(writer, path)
        writer.create(path, kind, None, mode=mode)


def set_metadata(memory: Memory, path: str, *, permissions: int | None = None, mtime: int | None = None) -> None:
    with memory.change("chmod", durable=False) as writer:
        if document := memory.documents.at(path):
            mode = document.mode if permissions is None else stat.S_IFMT(document.mode) | permissions
            if kind_of(document).is_attachment and mode & ~document.mode & 0o111:
                gate.check_text(memory, path)
            writer.set_metadata(document, mode, document.mtime if mtime is None else mtime)


def bring_back(memory: Memory, path: str) -> None:
    """If this door has only just removed `path`, take that back: the file is about to be written anew.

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
    if last is None or last.document.live or last.step.door != memory.caller.door.name or not last.document.is_file:
        return None
    document = memory.documents.by_id(last.document.id)
    is_fresh = last.step.action == "rm" and memory.clock() - last.step.at < SAME_SAVE
    if not is_fresh or not document or document.live or memory.documents.at(path):
        return None
    try:
        require_free(memory, path)
    except PathError:
        return None
    return document, last.id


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
    area, top = registry.stored_area(path)
    strict = bool(area.markdown_depth) and path.removeprefix(top or "").count("/") == area.markdown_depth
    temporary = private and re.fullmatch(_RANDOM_BESIDE_MARKDOWN if strict else _RANDOM, name)
    if temporary or re.fullmatch(_SCRATCH, name) or (strict and ".md." in name and not name.endswith(".md")):
        return SCRATCH
    return None
