"""Hebbian drift: a learning that worked moves toward the task, and its near rivals move away.

It moves in the space of words and not of vectors, so it holds for any embedder, and with none.
"""

import math
from collections import defaultdict
from collections.abc import Iterable

from dhee.memory.core import Document, Memory
from dhee.store.evidence import progress
from dhee.store.search import terms

_TOWARD, _AWAY = 0.1, 0.04  # for one success at the very same task
_MOST = 0.3
_RELATED = 0.3  # Tasks that are less alike share only chance words.
CALLS_UP = 0.15  # a pull that brings a learning in, though its own words do not match


def words_of(memory: Memory, text: str) -> frozenset[str]:
    return frozenset(terms.stems(memory.db, " ".join(terms.content_words(text[:1000]))))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / math.sqrt(len(one) * len(other)) if one and other else 0.0


def reinforce(memory: Memory, winner: Document, rivals: Iterable[Document], episode: Document, task: str) -> None:
    if not terms.is_small_talk(task):
        words = " ".join(sorted(words_of(memory, task)))
        for learning in (winner, *rivals):
            progress.put_drift(memory.db, progress.Drift(learning.id, episode.id, learning is winner, words))


def pulls(memory: Memory, task: str) -> dict[int, float]:
    """By learning: how far it has moved toward this task. Below 0, away from it."""
    moved = progress.every_drift(memory.db)
    asked = words_of(memory, task) if moved else frozenset()
    total: dict[int, float] = defaultdict(float)
    for learning, _, toward, words in moved:
        if (alike := likeness(asked, frozenset(words.split()))) >= _RELATED:
            total[learning] += alike * (_TOWARD if toward else -_AWAY)
    return {learning: max(-_MOST, min(_MOST, pull)) for learning, pull in total.items()}
