"""What an agent may ask for and only a person may do."""

from dhee.memory.core import Memory
from dhee.memory.gate import Gated
from dhee.store.documents import requests
from dhee.store.documents.requests import Request
from dhee.store.errors import NotFound
from dhee.store.text import plural

CONSEQUENCES = {
    "forget": "which cannot be undone",
    "share": "which writes it to the team's repository",
    "remove": "which deletes it for the whole team",
}


def ask(memory: Memory, path: str, action: str, why: str) -> Gated:
    """Queues the request, and gives the error that says so."""
    requests.add(memory.db, Request(path, action, memory.clock(), memory.caller.agent))
    return Gated(path, f"{why}, and was asked for by an agent")


def confirm(memory: Memory, request: Request, seen: str) -> str:
    """Carries it out as the caller, and says what was done."""
    from dhee.memory import reviewing
    from dhee.memory.files import moving
    from dhee.memory.past import forget
    from dhee.memory.team import sharing

    document = memory.documents.at(request.path)
    if document and reviewing.mark(reviewing.files_asked(memory, request)) != seen:
        raise reviewing.changed_since_seen(request.path)
    if request.action == "forget":
        decline(memory, request)
        gone = forget.forget(memory, request.path)
        return "; ".join([f"forgot {plural(len(gone.paths), 'file')}", *gone.stays, *gone.in_git])
    if document is None:
        decline(memory, request)
        raise NotFound(request.path, "it has gone since")
    if request.action == "share":
        sharing.share(memory, document, f"asked for by {request.agent}")
    else:
        moving.remove(memory, request.path)
    decline(memory, request)
    return f"{request.action}d {request.path}"


def decline(memory: Memory, request: Request) -> None:
    requests.drop(memory.db, request.path, request.action)
