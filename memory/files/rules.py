"""What may be made where, and which names are only an editor's scratch."""

import errno
import re
import stat

from dhee.memory import places
from dhee.store import paths
from dhee.store.documents.reader import SCRATCH, SIDE_FILE
from dhee.store.errors import PathError, Refused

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
