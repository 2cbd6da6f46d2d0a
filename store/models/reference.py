"""BERT in plain numpy and full precision: slow, and the measure that a converted model is checked against."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Bert(NamedTuple):
    weights: Mapping[str, Floats]
    layers: int
    heads: int
    epsilon: float

    @property
    def classifies(self) -> bool:
        return "classifier.weight" in self.weights


def forward(bert: Bert, ids: Sequence[int], types: Sequence[int]) -> Floats:
    """A classifier's logits, or else a vector for each token."""
    w = bert.weights

    def linear(x: Floats, name: str) -> Floats:
        return np.asarray(x @ w[f"{name}.weight"].T + w[f"{name}.bias"], np.float32)

    def norm(x: Floats, name: str) -> Floats:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + bert.epsilon)
        return np.asarray(x * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"], np.float32)

    rows = {"word": list(ids), "position": list(range(len(ids))), "token_type": list(types)}
    x = norm(np.sum([w[f"embeddings.{k}_embeddings.weight"][rows[k]] for k in rows], axis=0), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(bert.layers)):
        query, key, value = (
            linear(x, f"{layer}.attention.self.{part}").reshape(len(x), bert.heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / math.sqrt(query.shape[-1])
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        heads = np.asarray(shares / shares.sum(-1, keepdims=True) @ value, np.float32)
        mixed = heads.swapaxes(0, 1).reshape(x.shape)
        x = norm(x + linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = linear(x, f"{layer}.intermediate.dense")
        wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = norm(x + linear(wide, f"{layer}.output.dense"), f"{layer}.output")
    return linear(np.tanh(linear(x[0], "pooler.dense")), "classifier") if bert.classifies else x
