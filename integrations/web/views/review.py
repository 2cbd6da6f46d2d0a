"""The review queue."""

import difflib

from dhee.memory import confirming, learnings, places, reviewing
from dhee.memory.core import Memory
from dhee.memory.evidence import trials
from dhee.memory.files import saving
from dhee.memory.past import provenance
from dhee.store.documents import requests
from dhee.store.documents.reader import Document
from dhee.store.errors import NotFound
from dhee.store.text import unhidden


def summary(memory: Memory, learning: Document) -> dict[str, object]:
    return {
        "id": learning.uid,
        "path": learning.path,
        "title": unhidden(learnings.title_of(memory, learning)),
        "kind": learnings.kind_of(memory, learning),
        "state": places.state_of(learning.path),
        "project": memory.project_name(learning.project),
        "fitness": trials.fitness_of(memory, learning).data(),
        "at": learning.at,
    }


def in_view(memory: Memory, documents: list[Document]) -> list[Document]:
    project = memory.project()
    return [document for document in documents if project is None or document.project in (None, project.id)]


def find(memory: Memory, uid: str) -> Document:
    document = memory.documents.by_uid(uid)
    if document is None or not document.live:
        raise NotFound(uid, "it is no longer there")
    return document


def queue(memory: Memory) -> object:
    asked = [
        request._asdict()
        | {"consequence": confirming.CONSEQUENCES[request.action], "files": _files(memory, request.path)}
        for request in requests.waiting(memory.db)
    ]
    return {
        "requests": asked,
        "candidates": [summary(memory, d) for d in in_view(memory, learnings.candidates(memory))],
    }


def _files(memory: Memory, path: str) -> list[dict[str, str]]:
    document = memory.documents.at(path)
    parts = reviewing.files_of(memory, document) if document else []
    return [{"path": part.path, "text": unhidden(memory.text(part)) or "(not text)"} for part in parts]


def candidate(memory: Memory, uid: str) -> object:
    learning = find(memory, uid)
    text, (against, before) = memory.text(learning), reviewing.replaced_by(memory, learning)
    lines = difflib.unified_diff(unhidden(before).splitlines(), unhidden(text).splitlines(), lineterm="")
    return summary(memory, learning) | {
        "text": text,
        "files": _files(memory, learning.path),
        "against": against,
        "diff": list(lines)[2:] if against else [],
        "seen": reviewing.mark(memory, learning),
        "why": provenance.explain(memory, learning),
    }


def decide(memory: Memory, uid: str, seen: str, state: str, scope: str | None = None, reason: str = "") -> object:
    return {"path": reviewing.decide(memory, find(memory, uid), seen, state, scope=scope, reason=reason).path}


def edit(memory: Memory, uid: str, seen: str, text: str) -> object:
    with memory.db.transaction():
        learning = reviewing.as_seen(memory, find(memory, uid), seen)
        return {"path": saving.save(memory, learning.path, text.encode()).path}


def answer(memory: Memory, path: str, action: str, confirm: bool) -> object:
    request = next((r for r in requests.waiting(memory.db) if (r.path, r.action) == (path, action)), None)
    if request is None:
        raise NotFound(path, "this request has been answered already")
    if not confirm:
        confirming.decline(memory, request)
    return {"done": confirming.confirm(memory, request) if confirm else "kept as it is"}
