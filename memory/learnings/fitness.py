"""Fitness: a Beta(1, 1) prior on how often a learning works, and the rules that go by its credible bounds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

_DOUBT = 0.05  # on each side
_PROMOTED_ABOVE = 0.6  # five wins in a row reach it
_RETIRED_BELOW = 0.5  # and four losses in a row this
RECENT = 10  # trials; a project can change its tools, and then old wins say nothing


class Fitness(NamedTuple):
    wins: int
    losses: int

    @classmethod
    def of(cls, outcomes: Sequence[bool]) -> "Fitness":
        return cls(sum(outcomes), len(outcomes) - sum(outcomes))

    @property
    def mean(self) -> float:
        return (self.wins + 1) / (self.wins + self.losses + 2)

    def chance_below(self, rate: float) -> float:
        """For whole numbers, the Beta distribution's function is a binomial tail."""
        n = self.wins + self.losses + 1
        win, loss, whole = math.log(rate), math.log1p(-rate), math.lgamma(n + 1)
        return sum(
            math.exp(whole - math.lgamma(k + 1) - math.lgamma(n - k + 1) + k * win + (n - k) * loss)
            for k in range(self.wins + 1, n + 1)
        )

    def interval(self) -> tuple[float, float]:
        """The 90% credible interval."""
        return self._quantile(_DOUBT), self._quantile(1 - _DOUBT)

    def _quantile(self, share: float) -> float:
        low, high = 0.0, 1.0
        for _ in range(20):
            middle = (low + high) / 2
            low, high = (middle, high) if self.chance_below(middle) < share else (low, middle)
        return (low + high) / 2

    def data(self) -> dict[str, float]:
        low, high = self.interval()
        return self._asdict() | {"mean": round(self.mean, 3), "low": round(low, 3), "high": round(high, 3)}

    def __str__(self) -> str:
        low, high = self.interval()
        return f"{self.mean:.2f} ({low:.2f} to {high:.2f}), from {self.wins} good of {self.wins + self.losses}"


def is_proven(outcomes: Sequence[bool]) -> bool:
    return Fitness.of(outcomes).chance_below(_PROMOTED_ABOVE) <= _DOUBT and not is_failing(outcomes)


def is_failing(outcomes: Sequence[bool]) -> bool:
    return Fitness.of(outcomes[-RECENT:]).chance_below(_RETIRED_BELOW) >= 1 - _DOUBT


def is_uncertain(outcomes: Sequence[bool]) -> bool:
    """Tried, with mixed results, and neither of the above."""
    return len(set(outcomes)) == 2 and not is_proven(outcomes) and not is_failing(outcomes)
