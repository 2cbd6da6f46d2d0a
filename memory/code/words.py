"""The words of code: identifiers split at case and underscores, lightly stemmed, and each identifier whole."""

import os
import re
from collections import Counter
from functools import lru_cache

from dhee.store.search import terms

_LONGEST = 60  # characters of an identifier
_SAY_NOTHING = frozenset(
    "test spec src lib index main mod init java com org pkg internal impl".split()  # noqa: SIM905
)


@lru_cache(maxsize=1 << 17)
def of_name(name: str) -> tuple[str, ...]:
    if len(name) > _LONGEST and name.isascii():
        return ()
    parts = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+", name) if name.isascii() else terms.words(name)
    words = [part.lower() for part in parts]
    kept = [_stem(word) for word in words if len(word) > 1 and word not in terms.STOP_WORDS and not word.isdigit()]
    return (*kept, "".join(words)) if kept and words[1:] and len(name) <= _LONGEST else tuple(kept)


def _stem(word: str) -> str:
    if word.endswith("ies"):
        word = f"{word[:-3]}y" if len(word) > 4 else word
    elif word.endswith("s") and len(word) > 3 and word[-2] not in "su":
        word = word[:-1]
    ending = next((ending for ending in ("ing", "ed", "e") if word.endswith(ending)), "")
    return word.removesuffix(ending) if len(word) - len(ending) >= 4 else word


def counted(names: Counter[str]) -> Counter[str]:
    words = Counter[str]()
    for name, count in names.items():
        for word in of_name(name):
            words[word] = words.get(word, 0) + count
    return words


def of_text(text: str) -> list[str]:
    return [word for name in re.findall(r"\w+", text) for word in of_name(name)]


def of_path(path: str) -> list[str]:
    bare = re.sub(r"(?i)^test_|_?tests?$", "", (stem := os.path.splitext(path)[0]).rpartition("/")[2])
    return [word for word in of_text(f"{stem.rpartition('/')[0]}/{bare}") if word not in _SAY_NOTHING]


def subject_of(path: str) -> str:
    """What a file's name says that it is about. A test and the file that it tests often have the same."""
    *folders, name = path.split("/")
    stem = re.sub(r"^[Tt]est_?|(?:[_.-](?:test|spec)s?(?:-d)?|Tests?|IT|Spec)$", "", os.path.splitext(name)[0])
    return re.sub(
        r"[\W_]", "", folders[-1] if folders and stem in ("", "s", "index", "__init__", "mod") else stem
    ).lower()
