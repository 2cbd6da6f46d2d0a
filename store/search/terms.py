"""Text to the words that the keyword index holds. SQLite then folds case and accents, and stems."""

import re
from collections.abc import Callable

from dhee.store.text import CJK

_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_CAMEL = r"\b(?=\w{0,78}?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}))\w{3,80}\b"

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can could d
    did didn do does doesn doing don each for from had has have having he her here hers him his how i if in into
    is isn it its just ll m me more most my myself no nor not of on once only or other our ours out over own
    please re s same she should so some such t than that the their them then there these they this those through
    to too until up us ve very was wasn we were what when where which while who whom why will with won would you
    your yours""".split()  # noqa: SIM905
)


def indexed(text: str) -> str:
    """`text` with each camelCase word also in its parts, and each run of CJK as pairs and single characters."""
    return _spread(text, lambda run: [*_pairs(run), *run] if len(run) > 1 else [run])


def words(text: str) -> list[str]:
    """The distinct words of `text` in lower case, in their order."""
    return list(dict.fromkeys(re.findall(r"[^\W_]+", _spread(text, _pairs).lower())))


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS]


def _pairs(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(max(1, len(run) - 1))]


def _spread(text: str, split_run: Callable[[str], list[str]]) -> str:
    if not text.isascii():
        text = re.sub(f"[{CJK}]+", lambda run: f" {' '.join(split_run(run[0]))} ", text)
    return re.sub(_CAMEL, lambda word: f"{word[0]} {re.sub(_HUMP, ' ', word[0])}", text)
