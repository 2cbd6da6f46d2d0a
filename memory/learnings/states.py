"""Moving a learning from one state, scope or name to another."""

import errno

from dhee.memory.core import Document, Memory, places
from dhee.memory.core.places import State
from dhee.memory.gate import held_writes
from dhee.memory.learnings.feature import ACTIONS, LearningAttributes
from dhee.memory.learnings.learnings import (
    SCOPES,
    is_skill,
    main_file,
    name_of,
    require_free,
    root_in,
    supersede,
)
from dhee.memory.text import capture
from dhee.store.errors import Invalid, PathError, UsageError


def set_state(
    memory: Memory,
    document: Document,
    state: State,
    *,
    reason: str = "",
    scope: str | None = None,
    name: str | None = None,
) -> Document:
    """Move a learning to `state`, and perhaps to another scope or name. Returns what now holds its text."""
    if scope is not None and scope not in SCOPES:
        raise UsageError(f"unknown scope '{scope}'; use project, global or team")
    with memory.change(ACTIONS[state], capture.clean(reason)) as writer:
        learning = main_file(memory, memory.documents.by_id(document.id) or document)
        attributes = LearningAttributes.of(learning)
        if state == "promoted" and attributes.held_for:
            if scope and not places.state_of(attributes.held_for):
                where = f"{learning.path} is a write to {attributes.held_for}"
                raise Invalid(f"{where}, and stays there; promote it without a scope")
            written = held_writes.carry_out(memory, learning)
            return set_state(memory, written, state, scope=scope) if scope else written
        project = _project_in(memory, learning, SCOPES[scope]) if scope else learning.project
        old = places.root_of(learning.path)
        new = root_in(state, name or name_of(old), skill=is_skill(learning))
        places.check_path(new)
        require_free(memory, new, apart_from=old)
        if new != old and memory.documents.at(new):
            raise PathError(errno.EEXIST, new)
        for part in filter(None, (memory.documents.at(old), *memory.documents.below(old))):
            moved = writer.move(part, new + part.path.removeprefix(old), None if part.is_dir else project)
            if part.id == learning.id:
                learning = moved
        replaced = memory.documents.by_uid(attributes.supersedes or "") if state == "promoted" else None
        if replaced and replaced.live:
            supersede(memory, learning, replaced)
        return learning


def _project_in(memory: Memory, learning: Document, scope: str) -> int | None:
    if scope == "global":
        return None
    project = learning.project or LearningAttributes.of(learning).from_project
    if project is None and (own := memory.own_project()):
        project = own.id
    if project is None:
        raise Invalid(f"{learning.path} came from no project; run this inside one, or use --scope global")
    return project
