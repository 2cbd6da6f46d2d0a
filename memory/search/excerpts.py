"""The last stage of ranking for context: from passages to lines. Three passages would fill a whole budget."""

import math
import re
from contextlib import suppress

from dhee.memory.core import Memory, kind_of
from dhee.memory.search.ranking import Parts, Ranked, Ranking, with_corrections_first
from dhee.store.errors import ModelUnavailable
from dhee.store.search.glossary import glossed
from dhee.store.search.keywords import Word
from dhee.store.search.passages import Passage
from dhee.store.text import count_tokens

_STARTS_ANEW = r"\s*(?:[-*+|>#]|\d+[.)]\s|```|~~~)"
_KEPT_WHOLE = 600  # bytes of a note or a lesson
_LIKELIEST = 5
_ALIGNED = 320  # characters of a line
_PASSAGE_SHARE = 0.3  # of a passage's score that goes to each of its lines, beside the line's own alignment
_BREVITY = 0.03  # lost each time that a line is e times as long


def by_line(memory: Memory, ranking: Ranking) -> list[Ranked]:
    """Each hit's passage is now one excerpt of it."""
    cuts = [_cut(found) for found in ranking.results]
    # Aligning is most of a prompt hook's time. Of the less likely passages, only lines with a word of the task go on.
    cuts[_LIKELIEST:] = [
        [part for part in parts if len(parts) == 1 or _share(part.text, ranking.words)] for parts in cuts[_LIKELIEST:]
    ]
    aligned: list[list[float | None]] = [[None] * len(parts) for parts in cuts]
    if any(found.cosine is not None for found in ranking.results):
        passages = [
            [found.passage.heading.rpartition(" > ")[2], *(glossed(part.text)[:_ALIGNED] for part in parts)]
            for found, parts in zip(ranking.results, cuts, strict=True)
        ]
        with suppress(ModelUnavailable):
            weights = {word.text: word.weight for word in ranking.words}
            aligned = [list(lines) for lines in memory.models.align(ranking.query, weights, passages)]
    lines = []
    for found, parts, alignments in zip(ranking.results, cuts, aligned, strict=True):
        shared = Parts(*(_PASSAGE_SHARE * part for part in found.parts._replace(correction=0.0)))
        for part, alignment in zip(parts, alignments, strict=True):
            words = _share(part.text, ranking.words) / 2 if alignment is None else alignment
            own = words - _BREVITY * math.log(count_tokens(part.text) + 3)
            lines.append(found._replace(passage=part, parts=shared._replace(line=own), alignment=alignment))
    return with_corrections_first(lines)


def _share(text: str, words: list[Word]) -> float:
    """With no model to align by: how much of the query's weight a line has."""
    return sum(word.weight for word in words if word.stem in text.lower()) / (sum(word.weight for word in words) or 1)


def _cut(found: Ranked) -> list[Passage]:
    """List items, table rows, paragraphs and lines of code. A sentence that was wrapped stays whole."""
    document, passage = found.document, found.passage
    if document.size <= _KEPT_WHOLE and not kind_of(document).is_reference and count_tokens(passage.text) < 200:
        return [passage]
    parts: list[Passage] = []
    previous = ""
    for number, line in enumerate(passage.text.split("\n"), passage.line):
        wrapped = len(previous) > 50 and re.search(r"[\w,`*]$", previous) and passage.form != "code"
        if wrapped and line.strip() and not re.match(_STARTS_ANEW, line):
            parts[-1] = parts[-1]._replace(text=f"{parts[-1].text}\n{line.strip()}")
        elif re.search(r"\w.*\w", line) and not re.match(r"\s*(```|~~~)", line):
            parts.append(passage._replace(line=number, text=line.strip()))
        else:
            line = ""
        previous = line.strip()
    return parts
