"""dhee handoff: where work stands, in the JSON of the original Dhee."""

import json
import os

from dhee.integrations.cli.callers import REPO, stand_in_repo
from dhee.memory.core import Attributes, Document, Memory, places
from dhee.memory.handoffs import handoff
from dhee.memory.messages import messages
from dhee.memory.notes.feature import NoteAttributes
from dhee.memory.scenes import work_trees
from dhee.memory.scenes.scenes import Scene
from dhee.memory.text import markdown
from dhee.memory.text.secrets import mask
from dhee.shell.call import encode
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store import times
from dhee.store.host_files import private

_LISTS = ("memory", "artifact", "task", "intention")
_LONGEST = 4000  # characters of one note or task; its path leads to the rest


@command(
    "handoff",
    "",
    REPO,
    Flag("-o --output", "write it to this file", "FILE"),
    *(Flag(f"--{name}-limit", "how many to list (default 5)", "N") for name in _LISTS),
    Flag("--thread-id", "only repeated in the result", "ID"),
    Flag("--user-id", "only repeated in the result", "ID"),
    JSON,
)
def show(call: Call) -> None:
    """Print this project's handoff, reminders, tasks and newest notes as JSON, in the original's shape."""
    memory, given = stand_in_repo(call), call.arguments
    limits = {name: given.count(f"{name}-limit", 5, least=0) for name in _LISTS}
    with memory.db.reading():
        snapshot = _snapshot(memory, limits, given.get("user-id") or "default", given.get("thread-id"))
    text = json.dumps(snapshot, ensure_ascii=False, indent=2) + "\n"
    if (output := given.get("output")) is None:
        call.print(text, end="")
        return
    target = os.path.abspath(os.path.expanduser(output))
    with open(target, "wb", opener=private) as opened:
        opened.write(encode(text))
    call.report({"output": target}, f"Wrote {target}")


def _snapshot(memory: Memory, limits: dict[str, int], user: str, thread: str | None) -> dict[str, object]:
    project, documents = memory.project(), memory.documents

    def newest(kind: str) -> list[Document]:
        found = [d for owner in {None, project and project.id} for d in documents.of_kind(kind, owner) if d.is_file]
        return sorted(found, key=lambda d: (-d.at, -d.id))

    def item(document: Document, key: str) -> dict[str, object]:
        text = mask(memory.text(document)).strip()
        text = markdown.title(text) if key == "title" else text[:_LONGEST]
        return {"id": document.uid, "path": document.path, key: text, "created_at": times.iso(document.at)}

    latest = handoff.current(memory) if memory.checkout else documents.newest(places.HANDOFF)
    session = _session(memory, latest) if latest else None
    notes = newest(places.NOTE)
    reminders = [note for note in notes if places.is_reminder(note.path)][: limits["intention"]]
    memories = [note for note in notes if not places.is_reminder(note.path)][: limits["memory"]]
    tasks = messages.open_tasks(memory)[: limits["task"]]
    return {
        "format": "dhee_handoff",
        "version": "1",
        "generated_at": times.iso(memory.clock()),
        "user_id": user,
        "repo": memory.checkout and memory.checkout.root,
        "workspace_id": project and project.name,
        "thread_id": thread,
        "continuity_source": "last_session" if session else "none",
        "thread_state": None,
        "last_session": session,
        "tasks": [item(task, "description") | {"status": "open"} for task in tasks],
        "intentions": [
            item(note, "description") | {"trigger_keywords": NoteAttributes.of(note).triggers or [], "status": "active"}
            for note in reminders
        ],
        "shared_task": None,
        "shared_task_results": [],
        "recent_memories": [item(note, "memory") for note in memories],
        "continuity_hygiene": {},
        "recent_artifacts": [item(artifact, "title") for artifact in newest(places.ARTIFACT)[: limits["artifact"]]],
        "resume_hints": session["todos"] if session else [],
    }


def _session(memory: Memory, latest: Document) -> dict[str, object]:
    agent, status, report = handoff.parse(mask(memory.text(latest)))
    return {
        "id": Attributes.of(latest).source or latest.uid,
        "path": latest.path,
        "agent_id": agent,
        "status": status,
        "task_summary": report.summary,
        "decisions": report.decisions,
        "todos": report.todos,
        "files_touched": report.files_touched,
        "updated": times.iso(latest.at),
        "tests": _tests(memory, latest),
    }


def _tests(memory: Memory, latest: Document) -> str | None:
    """Whether they have run on the files as they are at this moment."""
    told = memory.documents.by_uid(handoff.scene_told_by(memory, latest))
    tree = work_trees.look(memory, memory.checkout, memory.clock())
    if not (told and tree):
        return None
    work_trees.take_tests(card := Scene(memory, told).card, tree)
    return card.fact("Tests") or None
