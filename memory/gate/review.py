"""A person's review of a candidate. What is decided on is what was shown."""

from dhee.memory.core import Document, Memory, places
from dhee.memory.learnings import learnings, states
from dhee.store.documents import requests, revisions
from dhee.store.documents.requests import PendingRequest
from dhee.store.errors import Invalid, NotFound, UsageError
from dhee.store.text import fingerprint, plural


def count(memory: Memory) -> int:
    return len(learnings.candidates(memory)) + len(requests.waiting(memory.db))


def files_of(memory: Memory, document: Document) -> list[Document]:
    """The document first, and then the other files of its skill or folder."""
    below = memory.documents.below(places.root_of(document.path))
    return [part for part in dict.fromkeys([document, *below]) if not part.is_dir]


def mark(shown: list[Document]) -> str:
    return fingerprint(repr([(part.path, part.blob, part.size, part.mode) for part in shown]).encode()).hex()


def files_asked(memory: Memory, request: PendingRequest) -> list[Document]:
    document = memory.documents.at(request.path)
    return files_of(memory, document) if document else []


def replaced_by(memory: Memory, candidate: Document) -> tuple[str, str]:
    """What its text takes the place of, and that text. Nothing, if it is all new."""
    attributes = candidate.attributes
    old = memory.documents.at(attributes.get("for", "")) or memory.documents.by_uid(attributes.get("supersedes", ""))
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
    memory: Memory, candidate: Document, seen: str, state: str, *, scope: str | None = None, reason: str = ""
) -> Document:
    if state not in places.STATES:
        raise UsageError(f"unknown state '{state}'")
    with memory.db.transaction():
        current, reason = as_seen(memory, candidate, seen), reason or "reviewed"
        if state == "promoted" and scope in learnings.TEAM_SCOPES:
            from dhee.memory.team import shared_learnings

            return shared_learnings.share(memory, current, reason)[0]
        if state == "promoted" and "for" not in current.attributes and not memory.text(current).strip():
            raise Invalid(f"{current.path} is empty; write something in it, or reject it")
        return states.set_state(memory, current, state, reason=reason, scope=scope)


def confirm(memory: Memory, request: PendingRequest, seen: str) -> str:
    """Carries it out as the caller, and says what was done."""
    from dhee.memory.core import moves
    from dhee.memory.gate import review
    from dhee.memory.past import forget
    from dhee.memory.team import shared_learnings

    document = memory.documents.at(request.path)
    if document and review.mark(review.files_asked(memory, request)) != seen:
        raise review.changed_since_seen(request.path)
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
