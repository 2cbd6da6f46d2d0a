"""When a newer note corrects an older one, though nobody said so with `--supersedes`."""

import re
from collections.abc import Iterable

from dhee.memory.core import Document, Memory, kind_of
from dhee.store.documents import revisions
from dhee.store.search import terms

_LONGEST = 300  # characters; longer texts differ in too many ways to tell
_CUE = r"(?i)\b(actually|correction|update[d:]|no longer|any ?more|now|instead|rather than|changed|moved|switched)\b"
_CUE_WORDS = {"actually", "correction", "update", "updated", "longer", "anymore", "now", "instead", "rather"}
_POLARITY = {"not", "no", "never", "always", "avoid", "stop", "cannot", "without"}


def _subject(text: str) -> list[str]:
    words = terms.content_words(text.lower())
    return [word.removesuffix("s") for word in words if word not in _POLARITY | _CUE_WORDS and not word.isdecimal()]


def corrects(newer: str, older: str) -> bool:
    """Whether they differ in a number or in polarity, in one other word after the first, or by a word of correction."""
    if max(len(newer), len(older)) > _LONGEST:
        return False
    new, old = _subject(newer), _subject(older)
    if not new or not old:
        return False
    shared = len(set(new) & set(old))
    replaced = [place for place, (a, b) in enumerate(zip(new, old, strict=False)) if a != b]
    same_numbers = re.findall(r"\d+", newer) == re.findall(r"\d+", older)
    if set(new) == set(old) or (len(new) == len(old) and len(replaced) == 1 and replaced[0] and same_numbers):
        return True
    return bool(re.search(_CUE, newer)) and shared >= max(1, len(old) / 2) and shared >= min(2, len(old))


def with_true_dates(memory: Memory, documents: Iterable[Document]) -> dict[int, Document]:
    """Return these by id. A note or lesson is dated no later than now, nor than another that was written after it.

    The clock may have been ahead when it was written, and it would then be newer than every correction.
    """
    dated, latest = {document.id: document for document in documents}, memory.clock()
    correctable = [number for number, d in dated.items() if kind_of(d).is_correctable]
    for number, written in revisions.datings(memory.db, correctable):
        latest = min(latest - 0.001, written)
        if dated[number].at > latest + 1:
            dated[number] = dated[number]._replace(at=latest)
    return dated
