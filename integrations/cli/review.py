"""dhee review: a person decides on candidates, and on what agents asked for."""

import sys
from collections.abc import Callable

from dhee.memory import gate
from dhee.memory.core import Document, places
from dhee.memory.core.places import State
from dhee.memory.gate import review as reviewing
from dhee.memory.learnings import learnings
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.past import provenance
from dhee.shell.command import JSON, Call, command
from dhee.store import times
from dhee.store.documents import requests
from dhee.store.documents.requests import PendingRequest
from dhee.store.errors import DheeError
from dhee.store.text import plural, unhidden


class _Quit(Exception):
    pass


@command("review", "", JSON)
def review(call: Call) -> None:
    """Go through the candidates and the agents' requests, one at a time. With --json, list them."""
    memory = call.memory
    waiting, asked = learnings.candidates(memory), requests.waiting(memory.db)
    if "json" in call.arguments or not (waiting or asked):
        listed = [
            {
                "id": found.uid,
                "path": found.path,
                "text": memory.text(found),
                "writes_to": LearningAttributes.of(found).held_for,
            }
            for found in waiting
        ]
        wishes = [{"path": r.path, "action": r.action, "at": times.iso(r.at), "agent": r.agent} for r in asked]
        call.report({"candidates": listed, "requests": wishes}, "Nothing waits for review")
        return
    try:
        for number, item in enumerate([*asked, *waiting], 1):
            call.print(f"\n--- {number} of {len(asked) + len(waiting)} ---")
            try:
                if isinstance(item, PendingRequest):
                    _decide_request(call, item)
                elif isinstance(item, Document):
                    _decide_candidate(call, item)
            except DheeError as error:
                call.fail(error)
    except _Quit:
        call.print()
    call.print(f"{plural(reviewing.count(memory), 'item')} left to review")


def _ask(call: Call, question: str) -> str:
    call.print(question, end="")
    answer = sys.stdin.readline() if sys.stdin else ""
    if not answer:
        raise _Quit
    return answer.strip()


def _choose(call: Call, actions: dict[str, Callable[[], str]]) -> None:
    names = [*actions, "skip", "quit"]
    while True:
        answer = _ask(call, ", ".join(f"[{name[0]}]{name[1:]}" for name in names) + "? ").lower() or "skip"
        chosen = next((name for name in names if name.startswith(answer)), None)
        if chosen == "quit":
            raise _Quit
        if chosen:
            call.print(actions[chosen]() if chosen in actions else "skipped")
            return


def _show(call: Call, files: list[Document]) -> str:
    """Print the files, and return the mark of what was shown."""
    for part in files:
        text = call.memory.text(part).rstrip() or "(not text)"
        call.print(unhidden(f"{part.path}:\n{text}\n" if files[1:] else f"{text}\n"))
    return reviewing.mark(files)


def _decide_candidate(call: Call, listed: Document) -> None:
    memory = call.memory
    candidate = memory.documents.by_id(listed.id)
    if candidate is None or not candidate.live or places.state_of(candidate.path) != "candidate":
        call.print(f"{listed.path} has been dealt with meanwhile")
        return
    call.print(unhidden(provenance.render(provenance.explain(memory, candidate))))
    seen = _show(call, reviewing.files_of(memory, candidate))

    def move(state: State, reason: str = "", scope: str | None = None) -> str:
        return f"{state}: {reviewing.decide(memory, candidate, seen, state, scope=scope, reason=reason).path}"

    _choose(
        call,
        {
            "promote": lambda: move("promoted"),
            "global (promote for every project)": lambda: move("promoted", scope="global"),
            "reject": lambda: move("rejected", _ask(call, "Why (optional)? ")),
            "archive": lambda: move("archived"),
        },
    )


def _decide_request(call: Call, request: PendingRequest) -> None:
    memory = call.memory
    asked = f"{request.agent} asked to {request.action} {request.path}, {gate.CONSEQUENCES[request.action]}."
    call.print(unhidden(asked))
    seen = _show(call, reviewing.files_asked(memory, request))

    def keep() -> str:
        reviewing.decline(memory, request)
        return "kept as it is"

    yes = "team (share it)" if request.action == "share" else request.action  # `s` is for skip
    _choose(call, {yes: lambda: reviewing.confirm(memory, request, seen), "keep": keep})
