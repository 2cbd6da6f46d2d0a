"""Decay and reactivation of learnings. Nothing is erased: `undo` takes each of these back. What is pinned stays."""

from dhee.memory.core import Document, Memory, places
from dhee.memory.core.places import State
from dhee.memory.learnings import fitness, learnings, lineage, policy, states
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.search import retention
from dhee.memory.sleep.state import AGENT, Sleep
from dhee.store import usage

_FADED = 0.05  # of retention: six weeks without evidence for a candidate, and years for what is promoted and was used
_COMEBACK = 2  # good trials since it was retired


def run(sleep: Sleep) -> None:
    memory = sleep.memory
    for listed in learnings.every(memory):
        if _move_for(memory, listed):
            with memory.db.transaction(durable=False):
                learning = memory.documents.by_id(listed.id)
                if learning and learning.live and (move := _move_for(memory, learning)):
                    action, state, reason = move
                    sleep.note(action, states.set_state(memory, learning, state, reason=reason), reason)


def _move_for(memory: Memory, learning: Document) -> tuple[str, State, str] | None:
    """The action, new state and reason, if it is to move. What a person promoted, archived or wrote stays."""
    state, use = places.state_of(learning.path), usage.of_document(memory.db, learning.id)
    if state == "rejected" or (state != "archived" and retention.retention(learning, use, memory.clock()) >= _FADED):
        return None
    arrived = learnings.arrival(memory, learning).step
    if state == "archived":
        if arrived.agent == AGENT and use.last > arrived.at and lineage.heir(memory, learning) == learning:
            return "reactivated", "candidate", "there is new evidence for it"
        outcomes = policy.outcomes_in_this_state(memory, learning) if arrived.agent == policy.AGENT else []
        is_back = outcomes[-_COMEBACK:] == [True] * _COMEBACK and not fitness.is_failing(outcomes)
        return ("reactivated", "candidate", "it works again") if is_back else None
    is_ours = arrived.agent == policy.AGENT if state == "promoted" else not LearningAttributes.of(learning).held_for
    is_idle = retention.retention(learning._replace(at=arrived.at), use, memory.clock()) < _FADED
    if is_ours and is_idle and not learnings.is_written_by_hand(memory, learning):
        return "faded", "archived", "faded: nothing has spoken for it in a long time"
    return None
