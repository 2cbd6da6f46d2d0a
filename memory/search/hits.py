"""`recall`: the best documents for a query, each with its best passage."""

from contextlib import suppress
from typing import NamedTuple, TypedDict

from dhee.memory.core import Attributes, Memory
from dhee.memory.search import ranking, upgrade
from dhee.memory.search.ranking import Ranked
from dhee.memory.text import markdown
from dhee.store import times
from dhee.store.errors import StoreError, UsageError

_MOST = 1000


class Hit(TypedDict):
    id: str
    memory: str
    score: float
    path: str
    kind: str
    title: str
    at: str
    source: str | None
    author: str | None  # of what a teammate shared


class Found(NamedTuple):
    hits: list[Hit]
    ranked: list[Ranked]  # the same, with the parts of each score
    notice: str | None


def recall(memory: Memory, query: str, *, limit: int = 5, under: str = "/", now: float | None = None) -> Found:
    if not isinstance(query, str) or not query.strip():
        raise UsageError("the query is empty; say what to look for")
    if not isinstance(limit, int) or limit < 1:
        raise UsageError(f"the limit is {limit!r}; it must be 1 or more")
    with suppress(StoreError), memory.db.impatient():
        upgrade.catch_up(memory, seconds=0.3)
    scope, now = ranking.scope_for(memory, under), memory.clock() if now is None else now
    _, results, _, notice = ranking.rank(memory, query, scope, now=now, limit=min(limit, _MOST))
    return Found([_hit(found) for found in results], results, notice)


def _hit(found: Ranked) -> Hit:
    document, passage, attributes = found.document, found.passage, Attributes.of(found.document)
    return Hit(
        id=document.uid,
        memory=passage.text,
        score=round(found.score, 4),
        path=document.path,
        kind=document.kind,
        title=attributes.title or passage.heading or markdown.title(passage.text),
        at=times.iso(document.at),
        source=attributes.source,
        author=attributes.author,
    )
