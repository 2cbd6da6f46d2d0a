"""What search asks of the models. They may run in this process or in the daemon."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, NoReturn, Protocol

from dhee.store.errors import ModelUnavailable
from dhee.store.search.passages import Match, Scope


class Neighbours(NamedTuple):
    matches: list[Match]  # by cosine, best first
    backlog: int  # passages that cannot be found by meaning yet


class Models(Protocol):
    """Each method raises ModelUnavailable when its model is not at hand."""

    def nearest(self, query: str, scope: Scope, limit: int, also: Sequence[int]) -> Neighbours:
        """The `limit` passages nearest to `query`, and the passages `also` however far they are."""

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        """The cross-encoder's logit for each text."""

    def align(self, query: str, words: Mapping[str, float], passages: Sequence[Sequence[str]]) -> list[list[float]]:
        """Score each line of each passage against the query's `words`. A passage's first line is its heading."""

    def catch_up(self) -> int:
        """Embed some of the backlog, and say how much is left. At 0 the index is up to date as well."""


class NoModels:
    """Stands in for the models in a search that has no time to load them."""

    def _unavailable(self, *arguments: object, **named: object) -> NoReturn:
        raise ModelUnavailable("the models are not loaded yet")

    nearest = rerank = align = catch_up = _unavailable
