"""The original's learnings with their states and counts, and its insights as candidates."""

from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import LogTotals
from dhee.integrations.importers.original.files import REASON, Row
from dhee.memory.core import Document, Memory, places
from dhee.memory.core.places import State
from dhee.memory.learnings import learnings, states, trials
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.text import capture, markdown
from dhee.store import times
from dhee.store.documents import revisions
from dhee.store.errors import Invalid
from dhee.store.evidence.trials import INHERITED, Trial
from dhee.store.text import fingerprint, shorten

_MOST_TRIALS = 200  # Larger counts are scaled down: each trial is a row, and more would hardly move the fitness.


def _origin(given: str) -> str:
    return f"dhee:learning:{given}"


def store_insight(memory: Memory, row: Row) -> LogTotals:
    failed = "what_failed" in row.texts("tags") or row.text("insight_type") == "warning"
    fields = {"body": row.required("content"), "kind": "contrast" if failed else "heuristic"}
    kept = {name: row.fields.get(name) for name in ("id", "created_at")}
    return store_learning(memory, row._replace(fields=fields | kept))


def store_learning(memory: Memory, row: Row) -> LogTotals:
    body, status = row.required("body"), row.text("status") or "candidate"
    state = next((state for state in places.STATES if state == status), None)
    if state is None:
        raise Invalid(f"`status` is '{shorten(status, 40)}', and not one of: {', '.join(places.STATES)}")
    given = row.id(body)
    known = memory.documents.by_origin_anywhere(_origin(given))
    if known:
        return _follow(memory, row, known, state) if known.live else LogTotals(row.place, "forgotten")
    checkout = row.checkout(memory)
    if checkout and not checkout.captures:
        return LogTotals(row.place, "skipped")
    learning = _add(logs.acting_as(memory, row.agent("source_agent_id"), checkout), row, given, body)
    if learning is None:
        return LogTotals(row.place, "forgotten")
    _record_trials(memory, row, learning)
    if state != "candidate":
        learning = states.set_state(memory, learning, state, reason=_reason(row, state))
    return LogTotals(row.place, "added", learning.path)


def _add(memory: Memory, row: Row, given: str, body: str) -> Document | None:
    text = learnings.titled(body, " ".join(row.text("title").split()))
    kind = row.text("kind") if row.text("kind") in learnings.KINDS else learnings.KINDS[0]
    title, skill = row.text("title") or markdown.title(text), kind == "skill"
    told = (logs.string(item.get("text")) for item in logs.objects(row.fields.get("evidence")))
    evidence = shorten(capture.clean("; ".join(filter(None, told))), 2000)
    with memory.change("import", f"{REASON}; evidence: {evidence}" if evidence else REASON):
        project = memory.own_project()
        name = learnings.free_name(memory, learnings.stem_for(title, skill=skill))
        return learnings.add(
            memory,
            name,
            learnings.as_skill(text, name, title) if skill else text,
            skill=skill,
            # One of scope `repo` stays in its project: an import never writes to a team's repository.
            project=project.id if project and learnings.SCOPES.get(row.text("scope")) != "global" else None,
            attributes=LearningAttributes(kind=kind, from_project=project and project.id, source=given),
            marks=[_origin(given), body, text],
            origin=_origin(given),
            at=row.time("created_at", now=memory.clock()),
        )


def _follow(memory: Memory, row: Row, known: Document, state: State) -> LogTotals:
    """The original may still be in use. Its state counts only until someone changes the learning here."""
    counted = _record_trials(memory, row, known)
    if state != places.state_of(known.path) and all(
        revision.step.reason.startswith(REASON) for revision in revisions.of_document(memory.db, known.id)
    ):
        moved = states.set_state(memory, known, state, reason=_reason(row, state))
        return LogTotals(row.place, "updated", moved.path)
    return LogTotals(row.place, "updated" if counted else "unchanged", known.path)


def _record_trials(memory: Memory, row: Row, learning: Document) -> bool:
    """Returns False if all were known. The original's confidence never falls, so only its counts are believed."""
    given = (row.fields.get(name) for name in ("success_count", "failure_count"))
    wins, losses = (count if type(count) is int and count > 0 else 0 for count in given)
    at, agent = row.time("updated_at", "created_at", now=memory.clock()), row.agent("source_agent_id")
    news = False
    for good, count in ((True, wins), (False, losses)):
        for number in range(min(count, -(-count * _MOST_TRIALS // (wins + losses or 1)))):
            witness = fingerprint(f"{learning.origin}:{good}:{number}".encode()).hex()[:16]
            trial = Trial(witness, "feedback", good, at, agent, "imported", revision=INHERITED)
            news |= trials.record(memory, learning, trial)
    return news


def _reason(row: Row, state: State) -> str:
    if state == "promoted":
        approver = logs.string(logs.fields(row.fields.get("metadata")).get("approved_by"))
        at = logs.time_of(row.fields.get("promoted_at"))
        said = f"approved by {approver or 'unknown'}" + (f" on {times.day(at)}" if at else "")
    else:
        said = row.text("rejected_reason") if state == "rejected" else ""
    return f"{REASON}: {said}" if said else REASON
