"""`recall`: the best documents for a query, each with its best passage."""

from typing import NamedTuple, TypedDict

from dhee.memory.core import Memory
from dhee.memory.recall import ranking
from dhee.memory.text import markdown, times
from dhee.store.errors import UsageError


class Hit(TypedDict):
    id: str
    memory: str
    score: float
    path: str
    kind: str
    title: str
    at: str
    source: str | None


class Found(NamedTuple):
    hits: list[Hit]
    notice: str | None


def recall(memory: Memory, query: str, *, limit: int = 5, under: str = "/", now: float | None = None) -> Found:
    if not isinstance(query, str) or not query.strip():
        raise UsageError("the query is empty; say what to look for")
    if limit < 1:
        raise UsageError(f"the limit is {limit}; it must be 1 or more")
    results, notice = ranking.rank(memory, query, ranking.scope_for(memory, under))
    best = {result.document.id: result for result in reversed(results)}
    hits = []
    for document, passage, score, _ in sorted(best.values(), key=lambda result: -result.score)[:limit]:
        attributes = document.attributes
        hits.append(
            Hit(
                id=document.uid,
                memory=passage.text,
                score=round(score, 4),
                path=document.path,
                kind=document.kind,
                title=attributes.get("title") or passage.heading or markdown.title(passage.text),
                at=times.iso(document.at),
                source=attributes.get("source"),
            )
        )
    return Found(hits, notice)
