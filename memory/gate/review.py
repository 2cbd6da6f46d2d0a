"""A person's review of a candidate. What is decided on is what was shown."""

from dhee.memory.core import Document, Memory, moves, places
from dhee.memory.core.places import State
from dhee.memory.learnings import learnings, states
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.past import forget
from dhee.memory.team import shared_learnings
from dhee.store.documents import requests, revisions
from dhee.store.documents.requests import PendingRequest
from dhee.store.errors import Invalid, NotFound
from dhee.store.text import fingerprint, plural


def files_of(memory: Memory, document: Document) -> list[Document]:
    """The document first, and then the other files of its skill or folder."""
    below = memory.documents.below(places.root_of(document.path))
    return [part for part in dict.fromkeys([document, *below]) if not part.is_dir]


def mark(shown: list[Document]) -> str:
    """A hash of what a person was shown, by which a decision is refused if that has changed since."""
    return fingerprint(repr([(part.path, part.blob, part.size, part.mode) for part in shown]).encode()).hex()


def files_asked(memory: Memory, request: PendingRequest) -> list[Document]:
    document = memory.documents.at(request.path)
    return files_of(memory, document) if document else []


def replaced_by(memory: Memory, candidate: Document) -> tuple[str, str]:
    """What its text takes the place of, and that text. Nothing, if it is all new."""
    attributes = LearningAttributes.of(candidate)
    old = memory.documents.at(attributes.held_for or "") or memory.documents.by_uid(attributes.supersedes or "")
    if old:
        return old.path, memory.text(old)
    earlier = (revision.document for revision in reversed(revisions.of_document(memory.db, candidate.id)))
    version = next((v for v in earlier if (v.blob, v.size) != (candidate.blob, candidate.size)), None)
    return ("its earlier text", memory.text(version)) if version else ("", "")


def changed_since_seen(path: str) -> Invalid:
    return Invalid(f"{path} changed while you read it, so nothing was done; read it again")


def as_seen(memory: Memory, candidate: Document, seen: str) -> Document:
    current = memory.documents.by_id(candidate.id)
    if (
        current is None
        or not current.live
        or places.state_of(current.path) != "candidate"
        or mark(files_of(memory, current)) != seen
    ):
        raise changed_since_seen(candidate.path)
    return current


def decide(
    memory: Memory, candidate: Document, seen: str, state: State, *, scope: str | None = None, reason: str = ""
) -> Document:
    with memory.db.transaction():
        current, reason = as_seen(memory, candidate, seen), reason or "reviewed"
        if state == "promoted" and scope in learnings.TEAM_SCOPES:
            return shared_learnings.share(memory, current, reason)[0]
        if state == "promoted" and not LearningAttributes.of(current).held_for and not memory.text(current).strip():
            raise Invalid(f"{current.path} is empty; write something in it, or reject it")
        return states.set_state(memory, current, state, reason=reason, scope=scope)


def confirm(memory: Memory, request: PendingRequest, seen: str) -> str:
    """Carry a request out as the caller, and return what was done."""
    document = memory.documents.at(request.path)
    if document and mark(files_asked(memory, request)) != seen:
        raise changed_since_seen(request.path)
    if request.action == "forget":
        decline(memory, request)
        gone = forget.forget(memory, request.path)
        return "; ".join([f"forgot {plural(len(gone.paths), 'file')}", *gone.stays, *gone.in_git])
    if document is None:
        decline(memory, request)
        raise NotFound(request.path, "it has gone since")
    if request.action == "share":
        shared_learnings.share(memory, document, f"asked for by {request.agent}")
    else:
        moves.remove(memory, request.path)
    decline(memory, request)
    return f"{request.action}d {request.path}"


def decline(memory: Memory, request: PendingRequest) -> None:
    requests.drop(memory.db, request.path, request.action)


def count(memory: Memory) -> int:
    return len(learnings.candidates(memory)) + len(requests.waiting(memory.db))
