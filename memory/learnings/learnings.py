"""Learnings: lessons and skills, from proposal to promotion.

A lesson is one file. A skill is a folder, and its SKILL.md is the learning.
"""

import errno
import re
from collections.abc import Iterator, Sequence
from typing import Literal

from dhee.memory.core import Document, Memory, places
from dhee.memory.core.imports import put
from dhee.memory.core.pieces import MOST_OFFERED, Need, Standing
from dhee.memory.core.places import State
from dhee.memory.learnings.feature import STANDING_KINDS, LearningAttributes
from dhee.memory.text import capture, markdown
from dhee.memory.text.names import first_free, slug
from dhee.store import paths
from dhee.store.documents import revisions
from dhee.store.documents.revisions import Revision
from dhee.store.errors import Invalid, PathError, Refused, UsageError
from dhee.store.text import decode, shorten, suggestion

KINDS = ("heuristic", "skill", "policy", "contrast", "workflow", "playbook", "memory")
Scope = Literal["project", "global"]
# By each word that a user may type. The last two are the original Dhee's.
SCOPES: dict[str, Scope] = {"project": "project", "global": "global", "personal": "project", "workspace": "global"}
TEAM_SCOPES = ("team", "repo")

DERIVED_FROM = "derived from"
SUPERSEDES = "supersedes"
MERGED_FROM = "merged from"
FROM_TEAM = "team:"  # begins the origin of the copy of a teammate's skill


def name_of(path: str) -> str:
    """The name of the learning that `path` belongs to."""
    return paths.split(places.root_of(path))[1].removesuffix(".md")


def is_learning(document: Document) -> bool:
    """Whether it is a lesson, or the SKILL.md of a skill."""
    return document.kind == places.LEARNING


def is_skill(document: Document) -> bool:
    return is_learning(document) and places.is_in_a_skill(document.path)


def title_of(memory: Memory, learning: Document) -> str:
    """A skill's heading says more than its name."""
    matter = markdown.front_matter(memory.text(learning))
    return shorten(matter.text("title"), 80) or markdown.title(matter.body) or name_of(learning.path)


def scope_of(learning: Document) -> Scope | Literal["team"]:
    return "global" if learning.project is None else "team" if LearningAttributes.of(learning).entry else "project"


def asks_to_be_global(data: bytes) -> bool:
    return SCOPES.get(markdown.front_matter(decode(data)).text("scope")) == "global"


def category_of(memory: Memory, learning: Document) -> str:
    if is_skill(learning):
        return "skill"
    written = markdown.front_matter(memory.text(learning)).text("kind")
    return written if written in KINDS else LearningAttributes.of(learning).kind or KINDS[0]


def namesakes(memory: Memory, name: str) -> list[Document]:
    """The files and folders that hold this name, in any state."""
    found = (memory.documents.at(f"{folder}/{name}{end}") for folder in places.LEARNING_FOLDERS for end in (".md", ""))
    return [document for document in found if document and not document.is_aside]


def candidates(memory: Memory) -> list[Document]:
    """The candidates of every project, oldest first."""
    found = memory.documents.below(places.STATES["candidate"], places.LEARNING)
    return sorted(found, key=lambda learning: (learning.at, learning.id))


def every(memory: Memory) -> list[Document]:
    """The learnings in every state and project."""
    folders = ("/learnings", places.SKILLS)
    return [part for folder in folders for part in memory.documents.below(folder, places.LEARNING)]


def is_written_by_hand(memory: Memory, learning: Document) -> bool:
    """Whether its text is a file that someone wrote or edited, and not only what was proposed."""
    history = revisions.of_document(memory.db, learning.id)
    attributes = LearningAttributes.of(learning)
    return bool(attributes.written) or not attributes.kind or any(r.step.action == "write" for r in history)


def arrival(memory: Memory, learning: Document) -> Revision:
    """The revision that brought it into its present state."""
    history = revisions.of_document(memory.db, learning.id)
    state = places.state_of(learning.path)
    while history[1:] and history[-2].document.live and places.state_of(history[-2].document.path) == state:
        history.pop()
    return history[-1]


def require_free(memory: Memory, root: str, *, apart_from: str = "") -> None:
    for other in namesakes(memory, name_of(root)):
        if other.path not in (root, apart_from):
            raise PathError(errno.EEXIST, root, f"the name is taken by {other.path}; move that, or pick another name")


def main_file(memory: Memory, document: Document) -> Document:
    """The learning that a file or folder is, or is part of."""
    root = places.learning_root(document.path)
    learning = memory.documents.at(root) if root else None
    if learning and learning.is_dir:
        learning = memory.documents.at(paths.join(learning.path, places.SKILL_MD))
        if learning is None:
            raise Invalid(f"{root}: a skill needs a {places.SKILL_MD}; write that first")
    if learning is None or not is_learning(learning):
        raise Refused(document.path, "not a learning; `propose` makes one, and `ls /learnings/*` lists them")
    return learning


def propose(
    memory: Memory,
    text: str,
    *,
    kind: str | None = None,
    title: str | None = None,
    scope: str | None = None,
    supersedes: Document | None = None,
) -> Document:
    """A new candidate; or the learning that says exactly this already, even if it was rejected."""
    text = capture.required(text, "the learning")
    title = " ".join(capture.clean(title or "").split())
    kind = kind or KINDS[0]
    if kind not in KINDS:
        raise UsageError(f"unknown kind '{kind}'{suggestion(kind, KINDS)} (kinds: {', '.join(KINDS)})")
    stem = stem_for(title or markdown.title(text), skill=kind == "skill")
    with memory.change("propose"):
        project = memory.own_project()
        scoped = project.id if project and scope != "global" else None
        if supersedes:
            require_as_wide(scoped, supersedes)
        for twin in namesakes(memory, stem):
            twin = memory.documents.at(paths.join(twin.path, places.SKILL_MD)) or twin
            same = twin.project == scoped and memory.text(twin) == _render(stem, kind, title, text)
            if same and places.state_of(twin.path) != "archived" and not supersedes:
                return twin
        replaced = supersedes.uid if supersedes else None
        attributes = LearningAttributes(kind=kind, from_project=project and project.id, supersedes=replaced)
        name = free_name(memory, stem)
        text = _render(name, kind, title, text)
        # Whoever proposes a forgotten text again does so on purpose.
        new = add(memory, name, text, skill=kind == "skill", project=scoped, attributes=attributes, marks=())
        assert new
        return new


def stem_for(title: str, *, skill: bool) -> str:
    stem = slug(title, "learning")
    return re.sub(r"[^a-z0-9]+", "-", stem).strip("-") or "skill" if skill else stem  # Hosts accept only ASCII.


def free_name(memory: Memory, stem: str) -> str:
    return first_free(stem, lambda name: bool(namesakes(memory, name)))


def add(
    memory: Memory,
    name: str,
    text: str,
    *,
    skill: bool,
    project: int | None,
    attributes: LearningAttributes,
    marks: Sequence[str | bytes],
    origin: str | None = None,
    at: float | None = None,
) -> Document | None:
    """Make a candidate under a name that is free, unless something with one of its `marks` has been forgotten."""
    data = (as_skill(text, name) if skill else text).encode()
    places.check_size("the learning", len(data))
    path = main_path("candidate", name, skill=skill)
    with memory.change("propose"):
        return put(
            memory,
            path,
            places.LEARNING,
            data,
            marks=marks,
            project=project,
            attributes=attributes,
            origin=origin,
            at=at,
        ).document


def as_skill(text: str, name: str, description: str = "") -> str:
    """Hosts load a skill only if it has a description, and the name of its folder."""
    matter = markdown.front_matter(text)
    if matter.is_yaml and matter.text("name") == name and matter.text("description"):
        return text
    description = matter.text("description") or shorten(description or matter.body.lstrip("# \n"), 200)
    return markdown.with_front_matter(
        {"name": name} | matter.fields | {"name": name, "description": description}, matter.body
    )


def titled(text: str, title: str) -> str:
    """The heading goes below the front matter, if there is any."""
    body = markdown.front_matter(text).body
    return text.removesuffix(body) + (f"# {title}\n\n" if title else "") + body + "\n"


def _render(name: str, kind: str, title: str, text: str) -> str:
    whole = titled(text, title)
    return as_skill(whole, name, title) if kind == "skill" else whole


def root_in(state: State, name: str, *, skill: bool) -> str:
    if not skill:
        return paths.join(places.STATES[state], f"{name}.md")
    return paths.join(places.SKILLS if state == "promoted" else places.STATES[state], name)


def main_path(state: State, name: str, *, skill: bool) -> str:
    return root_in(state, name, skill=skill) + (f"/{places.SKILL_MD}" if skill else "")


def supersede(memory: Memory, new: Document, old: Document) -> None:
    """Take `old` out of the tree. `why` still shows it, and `undo` brings it back."""
    require_as_wide(new.project, old)
    with memory.change("supersede") as writer:
        writer.link(new, SUPERSEDES, old)
        writer.remove(memory.documents.by_id(old.id) or old)


def require_as_wide(project: int | None, old: Document) -> None:
    """What replaces a note or a learning must hold wherever that did."""
    if project not in (None, old.project):
        raise Invalid(f"{old.path} holds outside this project, so what takes its place must be global")


def playbooks(memory: Memory, need: Need) -> Iterator[Standing]:
    """At a start, the promoted lessons that hold for any task."""
    promoted = memory.documents.children(places.STATES["promoted"], places.LEARNING) if need.is_start else []
    here = sorted(
        (lesson for lesson in promoted if need.scope.admits(lesson.project, lesson.path)), key=lambda d: -d.at
    )
    for lesson in here[:MOST_OFFERED]:
        if need.is_for_a_file or category_of(memory, lesson) in STANDING_KINDS:
            yield Standing(lesson, 1.0)
