"""The ranking that every door uses."""

from typing import NamedTuple

from dhee.memory import places
from dhee.memory.core import Memory
from dhee.store import paths
from dhee.store.documents.reader import Document
from dhee.store.errors import ModelUnavailable
from dhee.store.search import passages, terms
from dhee.store.search.passages import Passage, Scope
from dhee.store.text import plural, valid

_POOL = 200


class Ranked(NamedTuple):
    document: Document
    passage: Passage
    score: float
    cosine: float | None


class Ranking(NamedTuple):
    results: list[Ranked]
    notice: str | None  # what the search had to do without


def scope_for(memory: Memory, under: str = "/", *, injected: bool = False) -> Scope:
    """The caller's project and what is global. Outside any project, a search that was asked for sees everything."""
    project = memory.project()
    everything = (memory.checkout is None and not injected) or places.project_name(under) is not None
    withheld = [folder for folder in places.WITHHELD if not paths.within(under, folder)]
    return Scope(project and project.id, everything, under, withheld)


def rank(memory: Memory, query: str, scope: Scope) -> Ranking:
    """Passages, best first."""
    query = valid(query)[:4000]
    words = (terms.content_words(query) or terms.words(query))[:48]
    by_keyword = passages.matching(memory.db, words, scope, _POOL)
    notice = None
    try:
        by_meaning, backlog = memory.models.nearest(query, scope, _POOL, [match.passage for match in by_keyword])
        if backlog:
            notice = f"{plural(backlog, 'passage')} can be found only by keyword until `dhee index` has run"
    except ModelUnavailable as error:
        by_meaning, notice = [], f"searched by keyword only: {error}"
    cosines = {match.passage: match.score for match in by_meaning}
    scores = dict(cosines)
    for match in by_keyword:
        scores[match.passage] = scores.get(match.passage, 0.0) + 0.2 * match.score / by_keyword[0].score
    owners = {match.passage: match.document for match in (*by_keyword, *by_meaning)}
    with memory.db.reading():
        documents = memory.documents.by_ids(list(set(owners.values())))
        texts = passages.fetch(memory.db, owners)
    order = sorted(texts, key=lambda number: (-scores[number], -number))
    return Ranking([Ranked(documents[owners[n]], texts[n], scores[n], cosines.get(n)) for n in order], notice)
