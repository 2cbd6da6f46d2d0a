"""Views of what is stored: the guide, skills, projects, pointers and refusals."""

from typing import TYPE_CHECKING

from dhee.memory.core import places, projects
from dhee.router import expansion
from dhee.store import paths, pointers, refusals, times
from dhee.store import projects as stored_projects
from dhee.vfs.entries import Content

if TYPE_CHECKING:
    from dhee.vfs.tree import Tree

GUIDE = """\
# Dhee: memory shared by your coding agents

Use ordinary file tools here, or the same commands in `dhee_shell`. Reading changes nothing.

Read:
- `cat handoff/latest.md`: where work stands in your project and branch
- `ls search/"some words"`: ranked hits, as links; `grep -r` finds exact text
- `cat context/"your task"`: what is known that bears on it
- `cat router/ptr/PTR`: the raw output behind a digest
- `cat why/PATH`, `ls history/PATH`: where a file came from; its versions
- `skills/`, `learnings/promoted/`: approved ways to work. Candidates are not.
- `episodes/`: what agents did. `artifacts/`: ingested documents

Write:
- a file in `repo/memories/` (this project) or `memories/` (all) is a note
- `repo/context/` is shared with the team
- `learnings/candidates/NAME.md` proposes a lesson; `mv` to `../promoted/` approves it
- writing `handoff/latest.md` hands your work over
- `>> shared/broadcasts` tells the other agents; `mv` in `shared/tasks/` claims a task
- each line written to `ctl` is run; `errors` says why a write was refused

Verbs, in `dhee_shell` or as `dhee VERB`: remember, recall, context, checkpoint, propose, promote, undo, help.
If this folder is read-only for you, write through `dhee_shell`.
"""


def guide(tree: "Tree") -> Content:
    return Content.of(GUIDE.encode())


def nothing(tree: "Tree") -> Content:
    return Content.of(b"")


def skill_names(tree: "Tree") -> list[str]:
    return [folder.name for folder in tree.documents.children(places.SKILLS) if folder.is_dir]


def promoted_skill(tree: "Tree", name: str) -> str | None:
    folder = tree.documents.at(paths.join(places.SKILLS, name))
    return folder.path if folder and folder.is_dir else None


def project_names(tree: "Tree") -> list[str]:
    until = tree.snapshot.at if tree.snapshot else float("inf")
    names = [project.name for project in stored_projects.every(tree.memory.db) if project.created <= until]
    return names + [places.GLOBAL] * tree.documents.has_any_below(places.project_folder(places.GLOBAL))


def is_own_project(tree: "Tree", name: str) -> bool:
    db = tree.memory.db
    return bool(stored_projects.named(db, name) or projects.expected(db, name))


def is_project(tree: "Tree", name: str) -> bool:
    return name == places.GLOBAL or is_own_project(tree, name)


def is_branch(tree: "Tree", project: str, branch: str) -> bool:
    """A branch needs a folder before its first handoff can be written into it."""
    return not branch.startswith(".") and branch not in ("HEAD", places.LATEST, "recent")


def pointer_names(tree: "Tree") -> list[str]:
    return [pointer.name for pointer in pointers.live(tree.memory.db)]


def pointer_link(tree: "Tree", name: str) -> str | None:
    return f"{places.RAW}/{name}" if pointer_content(tree, name) else None


def pointer_content(tree: "Tree", name: str) -> Content | None:
    db = tree.memory.db
    pointer = pointers.find(db, name)
    if pointer is None:
        return None
    expansion.require_live(pointer)
    return Content(pointer.size, lambda at, size: pointers.read(db, pointer, at, size), int(pointer.at * 1e9), name)


def router_policy(tree: "Tree") -> Content:
    import json

    from dhee.router import policy

    return Content.of(json.dumps(policy.describe(tree.memory), indent=2).encode() + b"\n")


def router_report(tree: "Tree") -> Content:
    from dhee.router import report

    return Content.of(report.render(report.build(tree.memory)).encode())


def errors(tree: "Tree") -> Content:
    recent = refusals.recent(tree.memory.db)
    text = b"".join(
        f"{times.iso(refusal.at)} {refusal.reason}\n".encode()
        + b"".join(b"    " + line + b"\n" for line in refusal.data.splitlines())
        for refusal in recent
    )
    return Content.of(text, int(recent[-1].at * 1e9) if recent else None)
