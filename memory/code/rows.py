"""A ranked file, and how signals are blended into one."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypedDict

from dhee.store.text import one_line, unhidden

Signal = Mapping[str, float]  # by path; a file that is not there has 0


class Row(TypedDict):
    path: str
    score: float
    why: str


def scaled(signal: Signal) -> dict[str, float]:
    """With the best at 1."""
    best = max(signal.values(), default=0.0)
    return {path: value / best for path, value in signal.items()} if best > 0 else {}


def blend(signals: Mapping[str, Signal], weights: Mapping[str, float], among: Iterable[str]) -> dict[str, float]:
    scores = dict.fromkeys(among, 0.0)
    for name, weight in weights.items():
        for path, value in signals[name].items():
            if path in scores:
                scores[path] += weight * value
    return scores


def best(scores: Mapping[str, float], limit: int, why: Callable[[str], str]) -> list[Row]:
    first = sorted(scores, key=lambda path: (-scores[path], path))[:limit]
    return [Row(path=path, score=round(scores[path], 3), why=why(path)) for path in first]


def listed(rows: Iterable[Row], indent: str = "  ") -> list[str]:
    return [unhidden(one_line(f"{indent}{row['path']}  {row['why']}")) for row in rows]
