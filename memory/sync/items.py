"""A document as an entry of the log. Its title is its name within its folder; `extra` says which folder that is."""

from collections.abc import Mapping, Sequence

from dhee.memory.core import Document, Memory, places
from dhee.memory.learnings import learnings
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.scenes.feature import ARRIVALS
from dhee.memory.skills import bundles
from dhee.memory.text.secrets import mask
from dhee.store import paths, projects, synced, usage
from dhee.store.entries.versions import Body
from dhee.store.text import fingerprint
from dhee.store.version import VERSION

NOTE, LESSON, SKILL, HANDOFF, SCENE = "note", "lesson", "skill", "handoff", "scene"
KINDS = (NOTE, LESSON, SKILL, HANDOFF, SCENE)
STORED_KINDS = (places.NOTE, places.LEARNING, places.SKILL_FILE, places.HANDOFF, SCENE)  # what entries are made of
# Of a document's attributes: those that travel as they are, and those that name another document.
CARRIED = (
    "kind",
    "stage",
    "source",
    "triggers",
    "entry",
    "shared",
    "written",
    "habit",
    "author",
    "scene",
    "branch",
    "own",
    "dismissed",
)
REFERENCES = ("into", "supersedes")
_OWN = ("link", "executable", "base64", bundles.WITHHELD, "project", "origin", "pinned", "state", "files", "attributes")
_LARGEST = 24 << 20
DELETED = Body(NOTE, "", "", {}, deleted=True)


def every(memory: Memory) -> list[Document]:
    """What is synced: not an edit that waits for the gate, nor a teammate's skill, which the team's log brings."""
    owners = [None, *(project.id for project in projects.every(memory.db))]
    kinds = (places.NOTE, places.LEARNING, places.HANDOFF, SCENE)
    found = (document for kind in kinds for owner in owners for document in memory.documents.of_kind(kind, owner))
    return sorted(
        (
            d
            for d in found
            if not LearningAttributes.of(d).held_for and not (d.origin or "").startswith(learnings.FROM_TEAM)
        ),
        key=lambda d: d.id,
    )


def body_of(memory: Memory, document: Document, of_project: Mapping[int, str], of_uid: Mapping[str, str]) -> Body:
    """The two mappings give the entries that stand for projects, and for other documents."""
    if not document.live:
        return DELETED
    packed, attributes = bundles.pack(memory.documents.read(document), document.mode, mask), document.attributes
    extra = {
        **{name: value for name, value in packed.items() if name != "text"},
        "project": of_project.get(document.project or 0),
        "origin": None if "/" in (document.origin or "") else document.origin,  # A path holds only here.
        "pinned": usage.of_document(memory.db, document.id).pinned and True,
    }
    if document.kind == places.NOTE:
        kind, title = NOTE, document.path.removeprefix(f"{places.area_of(document.path)}/")
    elif document.kind == places.HANDOFF:
        kind, title = HANDOFF, paths.split(document.folder)[1]
    elif document.kind == SCENE:
        kind, title, extra["state"] = SCENE, document.name.removesuffix(".md"), paths.split(document.folder)[1]
    else:
        kind, title = SKILL if learnings.is_skill(document) else LESSON, learnings.name_of(document.path)
        attributes["written"] = learnings.is_written_by_hand(memory, document)
        extra |= {name: of_uid.get(attributes.get(name, "")) for name in REFERENCES}
        extra |= {"state": places.state_of(document.path)}
        extra |= {"files": bundles.of_skill(memory, document, mask)} if kind == SKILL else {}
    extra["attributes"] = {name: attributes[name] for name in CARRIED if attributes.get(name)}
    return Body(kind, title, packed.get("text", ""), {name: value for name, value in extra.items() if value})


def stamp_of(document: Document, *, is_pinned: bool) -> str:
    """All that the body of a note is made from. Empty for a learning, whose body depends on other documents too."""
    if document.kind == places.LEARNING:
        return ""
    return fingerprint(repr((VERSION, document._replace(mtime=0), is_pinned)).encode())[:8].hex()


def with_unknown(body: Body, earlier: Body) -> Body:
    """What a later release has added to an entry outlasts an edit that is made here."""
    if body.deleted or not is_sound(earlier):
        return body
    extra = {name: value for name, value in earlier.extra.items() if name not in (*_OWN, *REFERENCES)} | dict(
        body.extra
    )
    if attributes := {n: value for n, value in earlier.extra.get("attributes", {}).items() if n not in CARRIED}:
        extra["attributes"] = attributes | extra.get("attributes", {})
    return body._replace(extra=extra)


def obstacle(body: Body) -> str | None:
    """Why it cannot go into git."""
    obstacles = {
        f"it is over {_LARGEST >> 20} MiB as an entry": len(body.content) + len(str(body.extra)) > _LARGEST,
        "a secret stands in a name": any(mask(name) != name for name in (body.title, *body.extra.get("files", ()))),
        "a secret stands in a file that is not text": any(
            bundles.WITHHELD in packed for packed in (body.extra, *body.extra.get("files", {}).values())
        ),
    }
    return next((reason for reason, holds in obstacles.items() if holds), None)


def place(body: Body) -> tuple[str, str, str]:
    """No two live entries may have the same. A learning's name is unique across all projects and states."""
    if body.kind in (LESSON, SKILL):
        return places.LEARNING, "", body.title
    return body.kind, str(body.extra.get("project", "")), body.title


def is_sound(body: Body) -> bool:
    """Whether it names a place in the tree. Anyone who can push can write the log."""
    if body.kind not in KINDS or not places.is_inward(body.title) or (body.kind != NOTE and "/" in body.title):
        return False
    maps = all(isinstance(body.extra.get(name, {}), dict) for name in ("files", "attributes"))
    texts = all(isinstance(body.extra.get(name, ""), str) for name in ("project", "origin", "state", *REFERENCES))
    states = ARRIVALS if body.kind == SCENE else places.STATES
    return maps and texts and (body.kind in (NOTE, HANDOFF) or body.extra.get("state") in states)


def still_in_git(memory: Memory, forgotten: Sequence[Document]) -> list[str]:
    if synced.holds_any(memory.db, [document.id for document in forgotten]):
        return [
            f"the git history of {mask(synced.remote(memory.db) or '')} still holds it. The next `dhee sync` erases it "
            "from your other machines; to erase that history too, sync them all, and then sync to a new, empty "
            "repository"
        ]
    roots = {places.learning_root(document.path) for document in forgotten if document.kind == places.SKILL_FILE}
    skills = [main.id for root in roots if (main := memory.documents.at(f"{root}/{places.SKILL_MD}"))]
    if synced.holds_any(memory.db, skills):
        return ["the log of `dhee sync` still holds it, in its skill's earlier versions; forget the whole skill"]
    return []
