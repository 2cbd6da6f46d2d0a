"""Word-by-word likeness of a query and each line of a passage, from the embedder's own token vectors.

A passage's one vector blurs its lines together, and keywords miss "deinit" in "deallocated". Here each token of the
query finds its nearest token in the line.
"""

import functools
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dhee.store.models.encoder import Encoder, Floats, across_cores

_CACHED = 1500  # lines, of about 10 KB each


def _unit(tokens: Floats) -> Floats:
    return np.asarray(tokens / np.maximum(np.linalg.norm(tokens, axis=-1, keepdims=True), 1e-9), np.float32)


class Aligner:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._tokens = functools.lru_cache(_CACHED)(self._encode)

    def __call__(self, query: str, words: Mapping[str, float], passages: Sequence[Sequence[str]]) -> list[list[float]]:
        """`words` are those of the query that count, with their weights. Each passage's first line is its heading."""
        weight_of: dict[int, float] = {}
        for word, weight in words.items():
            for token in self._ids(word):
                weight_of[token] = max(weight, weight_of.get(token, 0.0))
        weights = np.array([weight_of.get(token, 0.0) + 0.01 for token in self._ids(query)], np.float32)
        asked = _unit(self._encoder.run([query])[0][1:-1]) / 127
        texts = [f"{heading}: {line}" if heading else line for heading, *lines in passages for line in lines]
        nearest = ((asked @ tokens.T).max(axis=1, initial=0) for tokens in across_cores(self._tokens, texts))
        scores = iter([float(best @ weights / max(float(weights.sum()), 1e-9)) for best in nearest])
        return [[next(scores) for _ in passage[1:]] for passage in passages]

    def _ids(self, text: str) -> list[int]:
        return self._encoder.tokens(text)["input_ids"][1:-1]

    def _encode(self, text: str) -> NDArray[np.int8]:
        return np.asarray(np.round(_unit(self._encoder.run([text])[0][1:-1]) * 127), np.int8)
