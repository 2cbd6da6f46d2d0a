"""Whether a hit is worth an agent's attention at all. Its rank cannot say: something is always first."""

import math
from collections.abc import Callable

from dhee.memory.search.ranking import Ranked

# The numbers are fitted on what benchmarks/context.py measures.
_BAR = 0.44
_SMALL_STORE = 150  # passages
_RISE = 0.045  # for each doubling beyond that, since the best of more chance hits is better
_LARGE_STORE = 10_000  # and no further
_ONE_LINER = 200  # bytes
_SHORT_TEXT = 0.18  # Two one-liners are more alike, by chance, than a one-liner and a passage.
_BELOW_THE_BAR = 0.2
_NEAR_THE_BEST = 0.45


def strength(found: Ranked) -> float:
    if found.cosine is None:  # With keywords alone, much of what was asked must be there.
        return found.matched * _BAR / (0.3 if len(found.words) > 1 else 0.45) + found.parts.drift
    vouched = 0.0 if found.logit is None else 0.02 * min(max(0.0, found.logit + 4), 8)
    words = found.cosine + 0.3 * min(found.matched, 1.0) if found.alignment is None else found.alignment
    return found.cosine + words + vouched + found.parts.drift - _SHORT_TEXT * (found.document.size < _ONE_LINER)


def bar(passages: int) -> float:
    """What the strongest hit must reach for anything to be injected."""
    return _BAR + _RISE * math.log2(max(passages, _SMALL_STORE) / _SMALL_STORE)


def too_weak(hits: list[Ranked], count_passages: Callable[[int], int]) -> dict[Ranked, str]:
    """The hits to leave out, each with the reason. `count_passages` counts those in scope, up to a limit."""
    best = max(map(strength, hits), default=0.0)
    by_meaning = any(hit.cosine is not None for hit in hits)
    needed = bar(count_passages(_LARGE_STORE)) if by_meaning and best >= _BAR else _BAR
    # Once a task is known to touch a document, the answer is often not its strongest line but one near it.
    in_documents = max(needed - _BELOW_THE_BAR, best - _NEAR_THE_BEST) if best >= needed else needed
    by_itself = max(needed, best - _NEAR_THE_BEST / 2)
    bars = ((hit, by_itself if hit.document.size < _ONE_LINER else in_documents) for hit in hits)
    return {hit: f"relevance {strength(hit):.2f} is under {least:.2f}" for hit, least in bars if strength(hit) < least}
