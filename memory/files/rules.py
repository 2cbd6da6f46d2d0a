"""What may be made where, and which names are only an editor's scratch."""

import errno
import re
import stat

from dhee.memory import places
from dhee.store import paths
from dhee.store.documents.reader import SCRATCH
from dhee.store.errors import PathError, Refused

_SCRATCH = (
    r"\..*\.sw[a-px]|\.sw[a-px]|.*~|4913|5036|5159|\.#.*|#.*#|\.DS_Store|\._.*|\.goutputstream-.*|.*___jb_(tmp|old)___"
    r"|.*\.(tmp|temp|bak|orig|new|part|crswap|kate-swp|vsctmp)|.*\.tmp[.-]?[\d.a-f-]+"
)
# sed's, rsync's and mkstemp's names. `sediments` fits too, so they count only for a file made as mkstemp makes it.
_RANDOM = r"(?a)sed\w{6}|\..+\.\w{6}|\.?tmp\.?\w{6,10}(\.\w+)?"


def is_scratch(path: str, *, private: bool = False) -> bool:
    """`private` says that the file is being created exclusively, and for its owner alone."""
    name = paths.split(path)[1]
    if "/.git/" in path or re.fullmatch(_SCRATCH, name) or (private and re.fullmatch(_RANDOM, name)):
        return True
    # Where only Markdown files have a meaning, `lesson.md.12345` can only be on its way to `lesson.md`.
    strict = places.learning_root(path) == path or _in_handoffs(path)
    return strict and ".md." in name and not name.endswith(".md")


def kind_for(path: str, mode: int, *, scratch: bool = False) -> str:
    """The kind of document that a new file, folder or link at `path` would be. Refuses one that has no meaning."""
    places.check_path(path)
    is_dir = stat.S_ISDIR(mode)
    area = places.area_of(path)
    if area is None or area == path:
        raise Refused(path, "nothing can be made here; notes go in /memories or /repo/memories")
    state = places.state_of(path)
    if not (places.is_note(path) or state in ("candidate", "promoted") or _in_handoffs(path)):
        raise Refused(path, _closed(area))
    if scratch and not is_dir:
        return SCRATCH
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
    return "nothing can be written here"
