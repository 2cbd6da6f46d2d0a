"""A passage of a long document, cut into the lines that can stand alone. Three passages would fill a whole budget."""

import re
from typing import NamedTuple

from dhee.store.database import Database
from dhee.store.search import glossary, terms
from dhee.store.search.keywords import Word
from dhee.store.search.passages import Passage

WEIGHT = 0.6  # of an excerpt's own keywords, beside its passage's score
_STARTS_ANEW = r"\s*(?:[-*+|>#]|\d+[.)]\s|```|~~~)"


class Excerpt(NamedTuple):
    line: int
    text: str


def cut(passage: Passage) -> list[Excerpt]:
    """List items, table rows, paragraphs and lines of code. A sentence that was wrapped stays whole."""
    found: list[Excerpt] = []
    previous = ""
    for number, line in enumerate(passage.text.split("\n"), passage.line):
        wrapped = len(previous) > 50 and re.search(r"[\w,`*]$", previous) and passage.form != "code"
        if wrapped and line.strip() and not re.match(_STARTS_ANEW, line):
            found[-1] = found[-1]._replace(text=f"{found[-1].text}\n{line.strip()}")
        elif re.search(r"\w.*\w", line) and not re.match(r"\s*(```|~~~)", line):
            found.append(Excerpt(number, line.strip()))
        else:
            line = ""
        previous = line.strip()
    return found


class Matcher:
    """BM25 of an excerpt over the query's weight, as the index gives it for a passage."""

    def __init__(self, db: Database, words: list[Word]) -> None:
        self._db = db
        whole = sum(word.weight for word in words)
        self._shares = {stem: word.weight / whole for word in words for stem in terms.stems(db, word.text)}

    def __call__(self, text: str) -> float:
        stems = terms.stems(self._db, terms.indexed(glossary.glossed(text)))
        damping = 1.2 * (0.25 + 0.75 * len(stems) / 12)
        counts = ((stems.count(stem), share) for stem, share in self._shares.items())
        return sum(share * 2.2 * count / (count + damping) for count, share in counts)
