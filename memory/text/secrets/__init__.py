"""Finding and masking secrets.

The rules are our own because they run in every tool hook, and the scanners on PyPI take longer to import than a hook
may take in all. `benchmarks/masking.py` checks them against the rules of gitleaks.
"""

from collections.abc import Iterable, Iterator

from dhee.memory.text.secrets import escapes, private_keys
from dhee.memory.text.secrets.rules import RULES, SHORTEST_TOKEN, Finder
from dhee.memory.text.secrets.values import MASK, Span

__all__ = ["MASK", "Span", "find", "mask", "mask_bytes", "mask_output", "stand_in"]


def find(text: str, *, is_output: bool = False) -> list[Span]:
    """Return the spans of the secrets, in order. With `is_output`, stray lines of a private key count too."""
    plain, span_in_text = escapes.resolved(text)
    lower = plain.replace("İ", "I").lower()  # That letter alone gets longer in lower case, and would shift the offsets.
    found = list(private_keys.stray_lines(plain)) if is_output else []
    for cue, secrets_at in _cues_in(lower):
        start = lower.find(cue)
        while start >= 0:
            end = start + len(cue)
            found += (spans := list(secrets_at(plain, start, end)))
            start = lower.find(cue, max(end, spans[-1][1]) if spans else end)
    return [(span_in_text(start)[0], span_in_text(end - 1)[1]) for start, end in _joined(found)]


def mask(text: str, *, is_output: bool = False) -> str:
    pieces, done = [], 0
    for start, end in find(text, is_output=is_output):
        pieces += [text[done:start], stand_in(text[start:end])]
        done = end
    return "".join([*pieces, text[done:]])


def mask_output(text: str) -> str:
    return mask(text, is_output=True)


def mask_bytes(data: bytes) -> bytes:
    """Bytes that are not UTF-8 stay as they are."""
    return mask(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def stand_in(secret: str) -> str:
    """Return the text that replaces a secret. Its line breaks stay, so that line numbers still hold."""
    return MASK + "\n" * secret.count("\n")


def _cues_in(lower: str) -> Iterator[tuple[str, Finder]]:
    """Give the cues that may occur in the text. There are hundreds, so only its distinct words are searched."""
    distinct = set(lower.split())
    words, long_words = " ".join(distinct), " ".join([word for word in distinct if len(word) >= SHORTEST_TOKEN])
    for cues, secrets_at, is_token in RULES:
        if among := long_words if is_token else words:
            yield from [(cue, secrets_at) for cue in cues if cue.split()[0] in among]


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
