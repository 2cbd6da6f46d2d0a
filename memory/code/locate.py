"""The files that a task is likely to touch."""

import math
import os
import re
from collections import Counter
from functools import cached_property

from dhee.memory.code import reading, rows, words
from dhee.memory.code.checkouts import Repository
from dhee.memory.code.rows import Row, Signal
from dhee.store.search import terms
from dhee.store.text import shorten

# Fitted on the five repositories of benchmarks/impact.py.
WEIGHTS = {"text": 4.6, "path": 2.7, "past": 2.0, "defines": 1.5, "written": 8.0, "heat": 0.4, "size": 0.1}
_HANDICAP = 5.0  # of a test or a document: a task is first about the sources
_BODY = 0.4  # what a word counts that is not in the task's first line
_LONGEST = 4000  # characters
_COMMITS = 20


class Located:
    def __init__(self, repository: Repository, task: str) -> None:
        self._repository, self._task = repository, task.strip()[:_LONGEST]
        index, files = repository.index, repository.files
        self._first_line = self._task.partition("\n")[0]
        self._words = dict.fromkeys(words.of_text(self._task), _BODY) | dict.fromkeys(
            words.of_text(self._first_line), 1.0
        )
        self._defines: dict[str, str] = {}
        self._commits: dict[str, int] = {}
        heat = index.heat(repository.number)
        self.signals: dict[str, Signal] = {
            "text": self._in_texts(),
            "path": self._in_paths(),
            "past": self._in_commits(),
            "defines": self._defining(),
            "written": self._written(),
            "heat": {path: math.log(1 + 10 * value) for path, value in heat.items() if path in files},
            "size": {path: math.log(1 + file.lines) for path, file in files.items()},
        }

    def _scaled(self, signal: Signal) -> Signal:
        """With the best source at 1, so that a document which has every word does not flatten the rest."""
        files = self._repository.files
        best = max((value for path, value in signal.items() if files[path].role == "source"), default=0.0)
        return {path: min(1.3, value / best) for path, value in signal.items()} if best else rows.scaled(signal)

    @cached_property
    def _weights(self) -> dict[str, float]:
        rarities = self._repository.index.rarities(reading.WORD + word for word in self._words)
        return {term: rarity * self._words[term[1:]] for term, rarity in rarities.items()}

    def _in_texts(self) -> Signal:
        repository = self._repository
        usual = sum(file.length for file in repository.files.values()) / max(1, len(repository.files))
        return self._scaled(repository.by_path(repository.index.bm25(self._weights, usual or 1)))

    def _in_paths(self) -> Signal:
        files = self._repository.files
        each = {path: own for path, file in files.items() if self._words.keys() & (own := set(file.words.split()))}
        spread = Counter(word for own in each.values() for word in own)
        weights = {
            word: weight * math.log(1 + len(files) / spread[word])
            for word, weight in self._words.items()
            if spread[word]
        }
        return self._scaled({path: sum(weights.get(w, 0) for w in own) / (3 + len(own)) for path, own in each.items()})

    def _in_commits(self) -> Signal:
        """The files of the commits whose messages are most like the task."""
        repository, scores, found = self._repository, Counter[int](), Counter[str]()
        first = terms.content_words(self._first_line)
        for word in terms.content_words(self._task)[:60]:
            for commit, score in repository.index.commits_saying(word).items():
                scores[commit] += score * (1 if word in first else _BODY)  # type: ignore[assignment]
        best = scores.most_common(_COMMITS)
        for commit, score in best:
            for path, weight, size in repository.index.paths_in(repository.number, commit):
                if weight and path in repository.files:
                    found[path] += (score / best[0][1]) ** 2 / math.sqrt(size)  # type: ignore[assignment]
                    self._commits.setdefault(path, commit)
        return {path: math.sqrt(value) for path, value in self._scaled(found).items()}

    def _defining(self) -> Signal:
        """The files that define a name which the task writes as code."""
        names = re.findall(
            r"(?<=[`.#])\w+|\w*(?:[a-z0-9][A-Z]|\w_)\w+|\w+(?=\(|::|\.\w)|(?<=[a-z] )[A-Z]\w+", self._task
        )
        found: dict[str, float] = {}
        for name, holders in self._repository.holders([reading.DEFINITION + name for name in names[:100]]).items():
            for path in holders:
                found[path] = found.get(path, 0) + (1 if name in self._first_line else _BODY) / len(holders)
                self._defines.setdefault(path, name)
        return {path: min(1.0, math.sqrt(value)) for path, value in found.items()}

    def _written(self) -> Signal:
        """The files whose path is in the task's first line. A name that many files have says less."""
        found: dict[str, float] = {}
        for name in re.findall(r"[\w./-]+\.\w+", self._first_line):
            meant = [path for path in self._repository.files if f"/{path}".endswith(f"/{name.removeprefix('./')}")]
            found |= {path: 1 / len(meant) for path in meant}
        return found

    def files(self, limit: int) -> list[Row]:
        files = self._repository.files
        among = {path for name, signal in self.signals.items() if name not in ("heat", "size") for path in signal}
        scores = rows.blend(self.signals, WEIGHTS, among)
        asked_for = {path for path, name in self._defines.items() if re.match(r"[Tt]est[_A-Z]", name)}
        asked_for = {path for path in asked_for if self._defines[path] in self._first_line}
        scores |= {path: scores[path] - _HANDICAP for path in among - asked_for if files[path].role != "source"}
        return rows.best(scores, limit, self._why)

    def _why(self, path: str) -> str:
        repository, told = self._repository, []
        file, weights = repository.files[path], self._weights
        held = repository.index.terms_of(file.content).keys() | {reading.WORD + word for word in file.words.split()}
        typed = {word: name for name in reversed(re.findall(r"\w+", self._task)) for word in words.of_name(name)[-1:]}
        shared = [
            typed[t[1:]] for t in sorted(weights, key=weights.__getitem__, reverse=True) if t in held and t[1:] in typed
        ]
        if path in self.signals["written"]:
            told.append("the task names it")
        elif path in self._defines:
            told.append(f"defines `{self._defines[path]}`")
        elif shared:
            told.append(f"has the words {', '.join(shared[:3])}")
        if self.signals["past"].get(path, 0) > 0.7 or (path in self._commits and not told):
            commit = repository.index.commit(self._commits[path])
            told.append(f"changed in {commit.hash[:7]} “{shorten(commit.subject, 50)}”")
        return "; ".join(told) or f"its name is like the task: {os.path.basename(path)}"
