"""Text to vectors, the scale that makes different models' cosines comparable, and matching token by token."""

import functools
import json
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dhee.store.models import hub
from dhee.store.models.encoder import Encoder, Floats, across_cores

# Each question with its answer. Any other pairing is unrelated.
_PROBES = (
    ("how do I run the unit tests", "Start the test suite with make check"),
    ("which database do we use", "Customer records are kept in PostgreSQL"),
    ("who signs off on a release", "A maintainer must approve each version before it ships"),
    ("the login page is slow", "Signing in takes seconds because passwords are hashed twice"),
    ("what should I cook tonight", "She likes vegetarian curries for dinner"),
    ("when is my flight", "The plane to Lisbon leaves on Friday morning"),
    ("tabs or spaces", "Indent source files with four spaces"),
    ("where do the logs go", "Every service writes its log lines to standard output"),
    ("my dog is unwell", "The vet prescribed antibiotics for the puppy"),
    ("how are prices rounded", "Amounts of money are whole cents, rounded half up"),
)
# Sentences in other scripts, on subjects that no coding agent is asked about.
FOREIGN = (
    "春天的河边开满了花，很多人在那里散步",
    "他把做好的面条放在桌子上，等家人回来",
    "这座山不太高，可以从东边的小路上去",
    "如果明天下雨，比赛就改到下一个星期",
    "駅の近くにある小さなパン屋で朝ごはんを買いました",
    "週末は天気がよければ、家族と山に登るつもりです",
    "テーブルの上のコーヒーカップを台所に運んでください",
    "この川には春になると魚がたくさん戻ってくる",
    "주말에는 가족과 함께 공원에서 산책을 합니다",
    "어제 시장에서 사과와 배를 샀어요",
    "Осенью в лесу много грибов и ягод",
    "Бабушка испекла пирог и позвала соседей",
)
# The default model's mean cosines for `_PROBES`. Every threshold on a cosine is on this scale.
_UNRELATED, _RELATED = 0.012, 0.468
_CACHED_LINES = 1500  # about 10 KB each


class Embedder(Protocol):
    def embed(self, texts: Sequence[str], *, queries: bool = False) -> list[Floats]:
        """Raises ModelUnavailable when the model is not at hand."""


class Scale(NamedTuple):
    unrelated: float
    related: float

    def apply(self, cosine: float) -> float:
        return _UNRELATED + (cosine - self.unrelated) * (_RELATED - _UNRELATED) / (self.related - self.unrelated)


def cosine(a: Floats, b: Floats) -> float:
    return float(a @ b / max(float(np.linalg.norm(a) * np.linalg.norm(b)), 1e-9))


def measure_scale(embedder: Embedder) -> Scale:
    questions, answers = zip(*_PROBES, strict=True)
    asked, given = embedder.embed(questions, queries=True), embedder.embed(answers)
    cosines, paired = np.array([[cosine(a, b) for b in given] for a in asked]), np.eye(len(_PROBES), dtype=bool)
    unrelated = float(cosines[~paired].mean())
    return Scale(unrelated, max(float(cosines[paired].mean()), unrelated + 0.02))


@functools.lru_cache(maxsize=2)
def encoder_for(files: hub.Files) -> Encoder:
    """Load a model. The last two stay loaded: an embedder and a reranker."""
    return Encoder(files.tokenizer, files.graph)


class LocalEmbedder:
    def __init__(self, model: str, *, download: bool) -> None:
        files = hub.fetch(model, download=download)
        self._encoder = encoder_for(files)
        self.align = Aligner(self._encoder)
        self._prefixed = bool(re.search(r"\be5\b", model))  # That family was trained with prefixes.
        self._first_token = False
        if files.pooling:
            with open(files.pooling, "rb") as file:
                self._first_token = bool(json.load(file).get("pooling_mode_cls_token"))

    def embed(self, texts: Sequence[str], *, queries: bool = False) -> list[Floats]:
        if self._prefixed:
            texts = [f"{'query' if queries else 'passage'}: {text}" for text in texts]
        return [found if found.ndim == 1 else self._pool(found) for found in self._encoder.run(texts)]

    def _pool(self, tokens: Floats) -> Floats:
        return np.asarray(tokens[0] if self._first_token else tokens.mean(axis=0))


def _unit(tokens: Floats) -> Floats:
    return np.asarray(tokens / np.maximum(np.linalg.norm(tokens, axis=-1, keepdims=True), 1e-9), np.float32)


class Aligner:
    """Scores each line of a passage against a query: each token of the query finds its nearest token in the line.

    A passage's one vector blurs its lines together, and keywords miss "deinit" in "deallocated".
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._tokens = functools.lru_cache(_CACHED_LINES)(self._encode)

    def __call__(self, query: str, words: Mapping[str, float], passages: Sequence[Sequence[str]]) -> list[list[float]]:
        """`words` maps the query's content words to their weights. Each passage's first line is its heading."""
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
