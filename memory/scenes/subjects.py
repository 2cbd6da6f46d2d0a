"""What a text is about, as a set of word stems, and whether two texts are about the same thing."""

import re

from dhee.memory.core import Memory
from dhee.store.search import terms

Words = frozenset[str]

# Any piece of work may use these words, so they tell none from another.
_GENERAL = frozenset(
    """add added adding fix fixed fixing make made update updated change changed changes use used using create created
    remove removed implement implemented write wrote run running check look see get got go going let lets now new next
    need needs want like try start continue resume carry pick back finish finished keep left work working task thing
    stuff code file files project repo app src lib py js ts md test tests bug issue error problem ok okay yes thanks
    help please sure good great done half still also one two first last yesterday today earlier way well able ahead
    feat chore wip pasted output switch topic topics quickly commit push pr alright proceed""".split()  # noqa: SIM905
)


def of(memory: Memory, *texts: str) -> Words:
    words = (word for word in terms.content_words(" ".join(texts)[:6000]) if word not in _GENERAL)
    return frozenset(terms.stems(memory.db, " ".join(word for word in words if not re.fullmatch(r"[a-z]|\d\d?", word))))


def is_within(part: Words, whole: Words) -> bool:
    """Whether `whole` has most of `part`, as a commit's subject has of the to-do that it settles."""
    return bool(part) and len(part & whole) >= (len(part) if len(part) < 3 else 0.66 * len(part))


def is_same(one: Words, other: Words) -> bool:
    return is_within(one, other) and is_within(other, one)
