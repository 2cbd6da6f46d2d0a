"""dhee learn: the original's words for `recall`, `promote`, `reject` and `archive`."""

from typing import TypedDict

from dhee.integrations.cli.callers import REPO, stand_in_repo
from dhee.memory.core import Attributes, Document, Memory, places
from dhee.memory.learnings import learnings
from dhee.shell.command import JSON, Call, Flag, command, load, verb_table
from dhee.store.errors import UsageError

_REASON = Flag("--reason", "kept in its history", "TEXT")


class Listed(TypedDict):
    id: str
    path: str
    title: str
    body: str
    kind: str
    status: str
    scope: str
    project: str | None
    success_count: int
    failure_count: int
    created_at: float


@command(
    "learn search",
    "[QUERY]",
    Flag("--query", "the same as QUERY", "TEXT"),
    Flag("--status", f"one of: {', '.join(places.STATES)} (default promoted)", "STATE"),
    Flag("--include-candidates", "candidates as well"),
    Flag("--limit", "how many (default 10)", "N"),
    REPO,
    JSON,
    parsing="prose",
)
def search(call: Call) -> None:
    """Search the learnings; with no QUERY, list the newest."""
    from dhee.memory.search import hits, ranking

    memory, given = stand_in_repo(call), call.arguments
    query, state = " ".join([*call.operands, *given.every("query")]).strip(), given.get("status") or "promoted"
    limit = given.count("limit", 10)
    if state not in places.STATES:
        raise UsageError(f"unknown status '{state}'; use one of: {', '.join(places.STATES)}")
    states = {state, "candidate"} if "include-candidates" in given else {state}
    ranks: dict[Document, float] = {}
    notice = None
    for folder in (folder for folder in places.LEARNING_FOLDERS if places.state_of(folder) in states):
        scope = ranking.scope_for(memory, folder)
        held = memory.documents.below(folder, places.LEARNING)
        if not query:
            ranks |= {d: d.at for d in held if scope.admits(d.project, d.path)}
        elif held:
            roots = {places.learning_root(d.path): d for d in held}  # A hit may be any file of a skill.
            found, _, notice = hits.recall(memory, query, limit=limit, under=folder)
            for hit in reversed(found):
                if learning := roots.get(places.learning_root(hit["path"])):
                    ranks[learning] = hit["score"]
    call.warn(notice)
    results = [_described(memory, learning) for learning in sorted(ranks, key=lambda d: -ranks[d])[:limit]]
    lines = [f"{found['id']}  {found['path']}  {found['title']}" for found in results]
    call.report({"count": len(results), "results": results}, "\n".join(lines))


def _described(memory: Memory, learning: Document) -> Listed:
    from dhee.memory.learnings import trials
    from dhee.memory.text import markdown

    text, fitness = memory.text(learning), trials.fitness_of(memory, learning)
    body, source = markdown.front_matter(text).body.strip(), Attributes.of(learning).source or ""
    heading, _, rest = body.partition("\n")
    has_title = heading.startswith("# ") and rest.strip()
    return Listed(
        id=source if source.startswith("lrn_") else learning.uid,
        path=places.root_of(learning.path),
        title=heading[2:].strip() if has_title else markdown.title(text),
        body=rest.strip() if has_title else body,
        kind=learnings.category_of(memory, learning),
        status=places.state_of(learning.path) or "",
        scope=learnings.scope_of(learning),
        project=memory.project_name(learning.project),
        success_count=fitness.wins,
        failure_count=fitness.losses,
        created_at=learning.at,
    )


def _run(call: Call, verb: str, *flags: str) -> int:
    stand_in_repo(call)
    given, subject = call.arguments, call.operands[0]
    reasons = [f"--reason={reason}" for reason in given.every("reason")]
    return load(verb, verb_table())(
        call, [*reasons, *flags, *(["--json"] if "json" in given else []), "--", subject], "dhee learn "
    )


@command(
    "learn promote",
    "ID",
    Flag("--scope", "personal (its project), workspace (global) or repo (the team)", "SCOPE"),
    REPO,
    Flag("--approved-by", "kept in its history", "NAME"),
    JSON,
)
def promote(call: Call) -> int:
    """The same as `promote`. ID may be the one that the original gave it."""
    scope, approver = call.arguments.get("scope"), call.arguments.get("approved-by")
    flags = ([f"--scope={scope}"] if scope is not None else []) + (
        [f"--reason=approved by {approver}"] if approver else []
    )
    return _run(call, "promote", *flags)


@command("learn reject", "ID", _REASON, JSON)
def reject(call: Call) -> int:
    """The same as `reject`. ID may be the one that the original gave it."""
    return _run(call, "reject")


@command("learn archive", "ID", _REASON, JSON)
def archive(call: Call) -> int:
    """The same as `archive`. ID may be the one that the original gave it."""
    return _run(call, "archive")
