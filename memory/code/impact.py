"""What a change may break, and the tests to run first."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from dhee.memory.code import imports, links, reading, rows, words
from dhee.memory.code.changes import Change
from dhee.memory.code.checkouts import Repository
from dhee.memory.code.rows import Row, Signal

# Fitted on the five repositories of benchmarks/impact.py.
FILES = {
    "text": 5.5,  # how alike their words are
    "together": 4.0,  # of the changed file's commits, the share that changed the other too
    "drawn": 2.0,  # the same, of the other's commits
    "path": 1.8,  # how alike their paths are
    "imported": 1.3,  # the changed file imports it
    "uses": 0.7,  # it uses what the changed file defines
    "folder": 0.5,
    "size": 0.4,
    "heat": 0.2,  # how much it has changed of late
}
# "named" is how much a test speaks of the symbols that change.
TESTS = {"text": 8.0, "together": 5.0, "named": 4.0, "path": 3.3, "imports": 0.4, "size": 0.2, "heat": 0.2}
_FIRST = 20.0  # puts a direct user above every other file
_RARE = 4.5  # the rarity of a name that about one file in a hundred has
_TELLING_WORDS = 120  # of a file; the others cost time and change little


class _Evidence:
    """What ties the other files to one changed file."""

    def __init__(self, repository: Repository, change: Change) -> None:
        self._repository, self.change, path = repository, change, change.path
        self.importers = links.importers(repository, path)
        self.imported = links.imported_by(repository, path, change.terms)
        self.users = links.users(repository, path, links.outermost(path, change.symbols), self.importers)
        self.direct = links.users(repository, path, change.changed, self.importers)
        self.together = repository.index.changed_with(repository.number, path)

    @cached_property
    def _weights(self) -> dict[str, float]:
        """Its most telling words, as a vector of length 1."""
        counts = {term: count for term, count in self.change.terms.items() if term[0] == reading.WORD}
        rarities = self._repository.index.rarities(counts)
        weighted = {term: (1 + math.log(counts[term])) * rarity for term, rarity in rarities.items()}
        rarest = max(rarities.values(), default=0.0)
        shared = [term for term in weighted if rarities[term] < rarest] or list(weighted)
        first = sorted(shared, key=weighted.__getitem__, reverse=True)[:_TELLING_WORDS]
        length = math.sqrt(sum(weighted[term] ** 2 for term in first))
        return {term: weighted[term] / length for term in first}

    def signals(self, path_words: Counter[str], heat: Signal) -> dict[str, Signal]:
        repository, path = self._repository, self.change.path
        products = repository.by_path(repository.index.dot_products(self._weights))
        own = self.together.get(path, (0.0, 0))[0] + 0.5
        spread = Counter(use.name for uses in self.users.values() for use in uses)
        return {
            "text": {other: product / repository.files[other].norm for other, product in products.items()},
            "together": {other: math.sqrt(weight / own) for other, (weight, _) in self.together.items()},
            "drawn": {
                other: math.sqrt(weight / (heat.get(other, 0) + 0.5)) for other, (weight, _) in self.together.items()
            },
            "path": self._path_likeness(path_words),
            "imports": dict.fromkeys(self.importers, len(self.importers) ** -0.25) if self.importers else {},
            "imported": dict.fromkeys(self.imported, len(self.imported) ** -0.25) if self.imported else {},
            "uses": {
                user: math.sqrt(min(1, sum(1 / spread[u.name] for u in uses))) for user, uses in self.users.items()
            },
            "folder": {other: 1.0 for other in repository.code if os.path.dirname(other) == os.path.dirname(path)},
            "named": self._naming(),
        }

    def _path_likeness(self, frequencies: Counter[str]) -> Signal:
        code = self._repository.code

        def vector(text: str) -> dict[str, float]:
            return {word: math.log(1 + len(code) / (frequencies[word] or 1)) ** 2 for word in text.split()}

        own = vector(" ".join(words.of_path(self.change.path)))
        others = (
            (path, vector(file.words)) for path, file in code.items() if not own.keys().isdisjoint(file.words.split())
        )
        return {
            path: sum(own[word] for word in own if word in other) / math.sqrt(sum(own.values()) * sum(other.values()))
            for path, other in others
        }

    def _naming(self) -> Signal:
        """How much each file speaks of the symbols that change, and of the types that hold them."""
        repository = self._repository
        terms = {reading.WORD + word for symbol in self.change.changed for word in words.of_text(symbol.name)}
        if not terms:
            return {}
        usual = sum(file.length for file in repository.code.values()) / max(1, len(repository.code))
        found = repository.by_path(repository.index.bm25(repository.index.rarities(terms), usual or 1))
        return rows.scaled({path: score for path, score in found.items() if repository.files[path].role == "test"})

    def why(self, other: str) -> str:
        path, told = self.change.path, []
        name = "/".join(path.split("/")[-2 if imports.stands_for_its_folder(path) else -1 :])
        if uses := self.direct.get(other) or (None if self.change.changed else self.users.get(other)):
            more = f" and {len(uses) - 1} more" if uses[1:] else ""
            told.append(f"{uses[0]}{more}")
        elif other in self.importers:
            told.append(f"imports {name}")
        elif other in self.imported:
            told.append(f"is imported by {name}")
        if other in self.together and (self.together[other][1] > 1 or not told):
            told.append(f"changed together in {self.together[other][1]} of {self.together[path][1]} commits")
        if words.subject_of(other) == words.subject_of(path) and not told[1:]:
            told.append(f"named like {name}")
        return "; ".join(told) or self._likeness(other, name)

    def _likeness(self, other: str, name: str) -> str:
        index = self._repository.index
        shared = index.terms_of(self._repository.files[other].content).keys() & self.change.terms.keys()
        rarities = index.rarities(term for term in shared if term[0] == reading.USE)
        rare = [term for term, rarity in rarities.items() if rarity > _RARE]
        if rarest := sorted(rare, key=lambda term: (-rarities[term], term))[:2]:
            return f"has names that {name} has: {', '.join(f'`{term[1:]}`' for term in rarest)}"
        return f"its words are like {name}'s" if shared else f"its path is like {name}'s"


class Impact:
    def __init__(self, repository: Repository, changes: Sequence[Change]) -> None:
        self._code = code = repository.code
        self._changed = {change.path for change in changes}
        frequencies = Counter(word for file in code.values() for word in set(file.words.split()))
        heat = repository.index.heat(repository.number)
        self.evidence = [_Evidence(repository, change) for change in changes]
        self._each = [(evidence, evidence.signals(frequencies, heat)) for evidence in self.evidence]
        self.signals: dict[str, dict[str, float]] = {}
        for _, signals in self._each:
            for name, signal in signals.items():
                known = self.signals.setdefault(name, {})
                known |= {path: value for path, value in signal.items() if value > known.get(path, 0.0)}
        self._related = {path for name, signal in self.signals.items() if name != "folder" for path in signal}
        self.signals["size"] = {path: math.log(1 + file.lines) for path, file in code.items()}
        self.signals["heat"] = {path: math.log(1 + 10 * value) for path, value in heat.items()}
        self.direct = {user for evidence, _ in self._each for user in evidence.direct} - self._changed

    def files(self, limit: int) -> list[Row]:
        sources = {path for path in self._related - self._changed if self._role(path) == "source"}
        return self._ranked(sources | {path for path in self.direct if self._role(path) != "test"}, FILES, limit)

    def tests(self, limit: int) -> list[Row]:
        return self._ranked(
            {path for path in self._related | self._changed | self.direct if self._role(path) == "test"}, TESTS, limit
        )

    def _role(self, path: str) -> str:
        return self._code[path].role if path in self._code else ""

    def _ranked(self, among: set[str], weights: dict[str, float], limit: int) -> list[Row]:
        scores = rows.blend(self.signals, weights, among) if self._each else {}
        for path in among:
            scores[path] += _FIRST * (2 if path in self._changed else 1 if path in self.direct else 0)

        def why(path: str) -> str:
            if path in self._changed:
                return "is itself in question"

            def strength(evidence: _Evidence, signals: dict[str, Signal]) -> tuple[bool, float]:
                return path in evidence.direct, sum(weights.get(n, 0) * s.get(path, 0) for n, s in signals.items())

            return max(self._each, key=lambda pair: strength(*pair))[0].why(path)

        return rows.best(scores, limit, why)
