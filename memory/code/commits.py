"""Commit messages, as hits of a search and as files under /commits."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress

from dhee.memory.core import Content, Memory, View
from dhee.memory.core.pieces import Found
from dhee.store import code_index, times
from dhee.store.code_index import CodeIndex, Commit
from dhee.store.errors import StoreError
from dhee.store.search import terms
from dhee.store.text import unhidden

_MOST = 2  # hits; a history has a commit for every word
_ENOUGH = 0.66  # of the weight of a query's words
_ASKING = frozenset(("reason", "commit", "change", "changed", "get", "got"))


def path_of(commit: Commit) -> str:
    return f"/commits/{commit.hash[:10]}"


def search(memory: Memory, query: str) -> Iterator[Found]:
    """The commits of the caller's repository that have nearly all of a query's words. It reads the index as it is."""
    folder = memory.checkout and memory.checkout.folder
    if not (folder and os.path.exists(path := code_index.path_for(memory.home.data, folder))):
        return
    with suppress(StoreError), closing(CodeIndex(path, patience=0.2)) as index:
        words = [word for word in terms.content_words(query)[:20] if word not in _ASKING]
        each, total = [index.commits_saying(word, with_moves=True) for word in words], index.count_commits()
        weights = [math.log(1 + (total + 1) / (len(found) + 1)) for found in each]
        shares, scores = Counter[int](), Counter[int]()
        for weight, found in zip(weights, each, strict=True):
            shares.update(dict.fromkeys(found, round(1000 * weight / sum(weights))))
            scores.update({number: round(1000 * score) for number, score in found.items()})
        enough = [number for number in shares if shares[number] >= 1000 * _ENOUGH]
        for number in sorted(enough, key=lambda number: (shares[number], scores[number]), reverse=True)[:_MOST]:
            commit = index.commit(number)
            text = unhidden(" ".join(commit.message.split()))
            yield Found(path_of(commit), "commit", text, commit.at, unhidden(commit.author), shares[number] / 1000)


def page(view: View, name: str) -> Content | None:
    """A hash names one commit whoever asks, so every index is looked in."""
    for path in code_index.every_path(view.memory.home.data) if re.fullmatch(r"[0-9a-f]{7,64}", name) else ():
        with closing(CodeIndex(path, patience=1)) as index:
            if commit := index.commit_named(name):
                changes = index.changes_of([commit.hash])[commit.hash][1]
                files = [f"- {old} → {new}" if old else f"- {new}" for new, old in changes.items()]
                more = [f"- and {len(files) - 30:,} more"] if files[30:] else []
                head = f"commit {commit.hash}\n{times.iso(commit.at)}, by {commit.author}"
                text = "\n".join([head, "", commit.message, "", *files[:30], *more])
                return Content.of(f"{unhidden(text).rstrip()}\n".encode(), int(commit.at * 1e9))
    return None
