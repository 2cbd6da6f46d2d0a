"""One work tree with its index, as the other modules of the repo brain see it."""

import os
import time
from functools import cached_property

from dhee.memory.code import roles, work_states
from dhee.memory.core import Memory
from dhee.store import code_index
from dhee.store.code_index import CodeIndex, IndexedFile
from dhee.store.errors import Invalid


class Repository:
    def __init__(self, memory: Memory) -> None:
        checkout = memory.checkout
        if not (checkout and checkout.root and checkout.folder):
            raise Invalid("this is not in a git repository; go to one first (over MCP, give `repo`)")
        self.memory, self.root = memory, checkout.root
        self.git = work_states.git_in(memory, self.root)
        self.index = CodeIndex(code_index.path_for(memory.home.data, checkout.folder), patience=10)
        self.lock = f"{self.index.path}.lock"  # held by the process that builds the index
        self.lags = False
        self.notices: list[str] = []  # what an answer must say of the index

    @cached_property
    def number(self) -> int:
        return self.index.checkout(self.root)

    @cached_property
    def every_file(self) -> dict[str, IndexedFile]:
        """Those that were left out too."""
        return self.index.files(self.number)

    @cached_property
    def files(self) -> dict[str, IndexedFile]:
        return {path: file for path, file in self.every_file.items() if file.content}

    @cached_property
    def code(self) -> dict[str, IndexedFile]:
        return {path: file for path, file in self.files.items() if file.role in roles.CODE}

    @cached_property
    def _by_content(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for path, file in self.files.items():
            found.setdefault(file.content or 0, []).append(path)
        return found

    @cached_property
    def own_names(self) -> set[str]:
        """Of its folders and its modules."""
        return {os.path.basename(self.root), *(n for path in self.code for n in os.path.splitext(path)[0].split("/"))}

    def paths_of(self, content: int) -> list[str]:
        return self._by_content.get(content, [])

    def by_path(self, scores: dict[int, float]) -> dict[str, float]:
        return {path: score for content, score in scores.items() for path in self.paths_of(content)}

    def holders(self, terms: list[str]) -> dict[str, dict[str, int]]:
        """For each term without its first letter, the files that have it, each with the value."""
        found: dict[str, dict[str, int]] = {}
        for term, content, value in self.index.holders(terms):
            for path in self.paths_of(content):
                found.setdefault(term[1:], {})[path] = value
        return found

    @staticmethod
    def is_past(deadline: float) -> bool:
        return time.monotonic() > deadline
