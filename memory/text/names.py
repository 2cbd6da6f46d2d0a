"""Readable file names."""

import re
import unicodedata
from collections.abc import Callable

_LONGEST = 48


def slug(text: str, fallback: str) -> str:
    """The first words of `text`, in lower case and joined by hyphens."""
    name = ""
    for word in re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text[:400]).lower().replace("'", "")):
        if name and len(name) + len(word) >= _LONGEST:
            break
        name = f"{name}-{word}" if name else word
    return name[:_LONGEST] or fallback


def first_free(stem: str, taken: Callable[[str], bool]) -> str:
    """`stem`, or `stem-N` for a free N. It doubles and bisects, so many namesakes do not make it slow."""
    if not taken(stem):
        return stem
    low, high = 1, 2
    while taken(f"{stem}-{high}"):
        low, high = high, high * 2
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if taken(f"{stem}-{middle}") else (low, middle)
    return f"{stem}-{high}"
