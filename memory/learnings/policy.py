"""Promotion and retirement by evidence. Only trials since a learning last changed state count, so the policy never
overturns what a person decided while knowing the earlier ones."""

from dhee.memory import gate
from dhee.memory.commands.anatomy import needs_a_person
from dhee.memory.core import Document, Memory, places
from dhee.memory.core.places import State
from dhee.memory.learnings import fitness, learnings, lineage, states, trials
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.learnings.fitness import Fitness
from dhee.memory.skills import advice
from dhee.store import usage
from dhee.store.evidence import trials as ledger

AGENT = "policy"


def apply(memory: Memory, learning: Document) -> Document | None:
    """Promote or archive it if its trials say so. Returns it in its new place, or None if it stays."""
    if _verdict(memory, learning) is None:
        return None
    memory = memory.acting_as(AGENT)
    with memory.db.transaction():
        current = memory.documents.by_id(learning.id)
        verdict = _verdict(memory, current) if current and current.live else None
        return states.set_state(memory, learning, verdict[0], reason=verdict[1]) if verdict else None


def outcomes_in_this_state(memory: Memory, learning: Document) -> list[bool]:
    family = [member.id for member in lineage.family(memory, learning)]
    return ledger.outcomes(memory.db, family, learnings.arrival(memory, learning).id)


def _verdict(memory: Memory, learning: Document) -> tuple[State, str] | None:
    state = places.state_of(learning.path)
    if state not in ("candidate", "promoted") or not (outcomes := outcomes_in_this_state(memory, learning)):
        return None
    if fitness.is_failing(outcomes) and not usage.of_document(memory.db, learning.id).pinned:
        recent = outcomes[-fitness.RECENT :]
        return "archived", f"retired: {recent.count(False)} of its last {len(recent)} trials failed"
    if state == "candidate" and fitness.is_proven(outcomes) and not obstacle(memory, learning):
        return "promoted", f"proven: fitness {Fitness.of(outcomes)}"
    return None


def obstacle(memory: Memory, learning: Document) -> str | None:
    """Why no evidence would promote this candidate."""
    root, attributes = places.root_of(learning.path), LearningAttributes.of(learning)
    steps = advice.of(memory, learning).steps
    obstacles = {
        "auto_promote is off": not memory.settings.auto_promote,
        'the gate is set to "review"': memory.settings.gate != "open",
        "it is global": learning.project is None,
        "it changes another file": attributes.held_for or attributes.supersedes,
        "it is a teammate's": attributes.author,
        "it holds scripts or allowed-tools": learnings.is_skill(learning) and gate.can_act(memory, root),
        "it is about scripts that agents wrote for themselves": attributes.habit,
        "its command may reach beyond the checkout, delete or skip a check": any(map(needs_a_person, steps)),
        "a learning with the same command was rejected": advice.was_rejected(memory, learning.project, steps),
    }
    return next((reason for reason, holds in obstacles.items() if holds), None)


def facts(memory: Memory, learning: Document) -> dict[str, str]:
    """What `why` tells of a learning."""
    attributes, state = LearningAttributes.of(learning), places.state_of(learning.path)
    is_tried = bool(trials.of(memory, learning))
    return {
        "kind": f"learning ({learnings.category_of(memory, learning)})",
        "state": state or "",
        "scope": learnings.scope_of(learning),
        "to be written to": attributes.held_for or "",
        "found by": f"sleep ({attributes.stage})" if attributes.stage else "",
        "fitness": str(trials.fitness_of(memory, learning)) if is_tried else "",
        "waits for a person": (is_tried and state == "candidate" and obstacle(memory, learning)) or "",
    }
