"""`why`: where a document came from, and the evidence for it."""

from typing import TypedDict

from dhee.memory.artifacts import artifacts
from dhee.memory.core import Document, Memory, places
from dhee.memory.learnings import learnings, lineage, trials
from dhee.memory.search import retention
from dhee.memory.text import markdown
from dhee.store import times, usage
from dhee.store.documents import revisions
from dhee.store.documents.revisions import Revision
from dhee.store.pointers import Pointer
from dhee.store.text import one_line, plural, shorten

_SHOWN_REVISIONS = 20
_REVERSED = {
    learnings.DERIVED_FROM: "led to",
    learnings.SUPERSEDES: "superseded by",
    learnings.MERGED_FROM: "merged into",
}
_SHOWN_LINKS = 8  # of one relation


class HistoryLine(TypedDict):
    at: str
    action: str
    path: str
    agent: str
    door: str
    reason: str
    size: int | None  # None if it removed the document


class Relation(TypedDict):
    relation: str
    path: str
    id: str
    text: str


class Tried(TypedDict):
    at: str
    good: bool
    source: str  # episode, run or feedback
    agent: str
    episode: str | None
    note: str


class Provenance(TypedDict):
    path: str
    facts: dict[str, str]
    links: list[Relation]
    trials: list[Tried]
    history: list[HistoryLine]


def explain(memory: Memory, document: Document) -> Provenance:
    attributes = document.attributes
    facts = {"id": document.uid, "kind": document.kind}
    evidence = trials.of(memory, document)
    episodes = memory.documents.by_ids([trial.episode for trial in evidence if trial.episode])
    tried = [
        Tried(
            at=times.iso(trial.at),
            good=trial.good,
            source=trial.source,
            agent=trial.agent,
            episode=episodes[trial.episode].path if trial.episode else None,
            note=trial.note,
        )
        for trial in evidence
    ]
    if document.kind == places.LEARNING:
        facts |= {
            "kind": f"learning ({learnings.category_of(memory, document)})",
            "state": places.state_of(document.path) or "",
            "scope": learnings.scope_of(document),
            "to be written to": attributes.get("for", ""),
            "found by": f"sleep ({attributes['stage']})" if "stage" in attributes else "",
            "fitness": str(trials.fitness_of(memory, document)) if evidence else "",
        }
        if evidence and places.state_of(document.path) == "candidate":
            from dhee.memory.learnings import policy

            facts["waits for a person"] = policy.obstacle(memory, document) or ""
    facts |= {
        "project": memory.project_name(document.project or attributes.get("from")) or "",
        "source": artifacts.source_of(document) if document.kind == places.ARTIFACT else attributes.get("source", ""),
        "agent": attributes.get("agent", ""),
        "entry": attributes.get("entry", ""),
        "author": attributes.get("author", ""),
        "conflict": "`dhee team check` shows its versions" * (attributes.get("digest") == places.IN_CONFLICT),
        "outcome": attributes.get("outcome", ""),
        "at": times.iso(document.at),
        "removed, and said": "" if document.live else shorten(memory.text(document), 400),
    }
    if document.live and document.kind in (places.NOTE, places.LEARNING, places.ARTIFACT, places.EPISODE):
        use = usage.of_document(memory.db, document.id)
        facts |= {
            "said": plural(use.said + 1, "time") if use.said else "",
            "injected": f"on {plural(use.used, 'day')}" if use.used else "",
            "tier": retention.tier(document, use),
            "retention": f"{retention.retention(document, use, memory.clock()):.0%}",
        }
    links = [
        Relation(
            relation=relation if outward else _REVERSED.get(relation, relation),
            path=other.path,
            id=other.uid,
            text=shorten(other.attributes.get("title") or markdown.front_matter(memory.text(other)).body, 400),
        )
        for relation, outward, other in lineage.links(memory, document)
    ]
    history = [change(revision) for revision in revisions.of_document(memory.db, document.id)]
    return Provenance(
        path=document.path, facts={k: v for k, v in facts.items() if v}, links=links, trials=tried, history=history
    )


def explain_folder(memory: Memory, path: str) -> Provenance:
    held: dict[str, int] = {}
    for document in memory.documents.below(path):
        held[document.kind] = held.get(document.kind, 0) + 1
    facts = {
        "kind": "folder",
        "holds": ", ".join(plural(count, kind) for kind, count in sorted(held.items())) or "no documents",
    }
    history = [change(revision) for revision in revisions.newest_below(memory.db, path, _SHOWN_REVISIONS)]
    return Provenance(path=path, facts=facts, links=[], trials=[], history=history)


def explain_pointer(memory: Memory, pointer: Pointer) -> Provenance:
    facts = {
        "kind": "pointer",
        "command": pointer.command,
        "exit": "" if pointer.exit is None else str(pointer.exit),
        "project": memory.project_name(pointer.project) or "",
        "at": times.iso(pointer.at),
        "size": plural(pointer.size, "byte"),
        "expired": times.iso(pointer.expired) if pointer.expired else "",
    }
    path = f"{places.POINTERS}/{pointer.name}"
    return Provenance(path=path, facts={k: v for k, v in facts.items() if v}, links=[], trials=[], history=[])


def change(revision: Revision) -> HistoryLine:
    step, document = revision.step, revision.document
    return HistoryLine(
        at=times.iso(step.at),
        action=step.action,
        path=document.path,
        agent=step.agent,
        door=step.door,
        reason=step.reason,
        size=document.size if document.live else None,
    )


def describe(entry: HistoryLine) -> str:
    removed = " (removed)" if entry["size"] is None and entry["action"] != "rm" else ""
    reason = f": {shorten(entry['reason'], 400)}" if entry["reason"] else ""
    who = f"by {entry['agent']} through {entry['door']}"
    return one_line(f"{entry['at']}  {entry['action']} {entry['path']}{removed}  {who}{reason}")


def render(provenance: Provenance) -> str:
    lines = [provenance["path"], *(f"{name}: {value}" for name, value in provenance["facts"].items())]
    for relation in dict.fromkeys(link["relation"] for link in provenance["links"]):
        links = [link for link in provenance["links"] if link["relation"] == relation]
        lines += [f"{relation}: {link['path']}  {link['text']}" for link in links[-_SHOWN_LINKS:]]
        lines += [f"{relation}: {len(links) - _SHOWN_LINKS} more; --json lists them"] * (len(links) > _SHOWN_LINKS)
    if tried := provenance["trials"]:
        lines.append("trials:" if len(tried) <= _SHOWN_LINKS else f"trials, the last {_SHOWN_LINKS} of {len(tried)}:")
        for trial in tried[-_SHOWN_LINKS:]:
            verdict, told = "good" if trial["good"] else "bad ", trial["episode"] or trial["note"]
            lines.append(f"  {trial['at']}  {verdict}  {trial['source']} by {trial['agent']}  {told}".rstrip())
    history = provenance["history"]
    if history:
        lines.append("history:")
    if len(history) > _SHOWN_REVISIONS:
        lines += [f"  {describe(history[0])}", f"  ({plural(len(history) - _SHOWN_REVISIONS, 'more revision')})"]
        history = history[1 - _SHOWN_REVISIONS :]
    lines += [f"  {describe(entry)}" for entry in history]
    return "\n".join(map(one_line, lines)) + "\n"
