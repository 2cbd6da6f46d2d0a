"""Putting a user's secrets back into a text that left masked, was edited elsewhere, and has come back."""

import difflib
import re
from typing import NamedTuple

from dhee.memory.text.secrets import MASK, find, stand_in

_ALIKE = 0.6  # of two lines, for one to count as an edit of the other


class _Line(NamedTuple):
    masked: str
    above: str  # the nearest line before it that is not empty
    secrets: list[tuple[str, str]]  # each with the character after it


def restored(data: bytes, original: bytes) -> bytes:
    """`data`, with each mask that stands for a secret of `original` replaced by that secret."""
    if MASK.encode() not in data:
        return data
    text, own = (side.decode(errors="surrogateescape") for side in (data, original))
    lines, known = text.split("\n"), _lines_with_secrets(own)
    masked = {number: _above(lines, number) for number, line in enumerate(lines) if MASK in line}
    # The surest matches are made first, so that a new line of the other machine takes no secret of an old one.
    pairs = sorted(
        (-likeness, number, index)
        for number, above in masked.items()
        for index, line in enumerate(known)
        if (likeness := _likeness(lines[number], above, line)) >= _ALIKE
    )
    matched: dict[int, int] = {}
    for _, number, index in pairs:
        if number not in matched and index not in matched.values():
            matched[number] = index
    unclaimed = [line for line in own.split("\n") if line not in set(lines)]
    for number in sorted(masked, reverse=True):
        if number in matched:
            _fill(lines, number, known[matched[number]])
        else:
            lines[number] = _as_written(lines[number], unclaimed)
    return "\n".join(lines).encode(errors="surrogateescape")


def _lines_with_secrets(text: str) -> list[_Line]:
    """A mask that the text holds already, from a third machine, stands for itself."""
    spans = sorted([*find(text), *(found.span() for found in re.finditer(re.escape(MASK), text))])
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], stand_in(text[start:end])]
        done = end
    lines = "".join([*pieces, text[done:]]).split("\n")
    secrets = ((text[start:end], text[end : end + 1]) for start, end in spans)
    return [
        _Line(line, _above(lines, number), [next(secrets) for _ in range(line.count(MASK))])
        for number, line in enumerate(lines)
        if MASK in line
    ]


def _above(lines: list[str], number: int) -> str:
    return next((lines[earlier] for earlier in reversed(range(number)) if lines[earlier].strip()), "")


def _likeness(line: str, above: str, known: _Line) -> float:
    if line == known.masked:
        return 3.0 if above == known.above else 2.0
    start, own_start = line.partition(MASK)[0], known.masked.partition(MASK)[0]
    if start.strip() and start == own_start:
        return 1.5
    # Under another name stands another secret, however alike the two lines are.
    if re.search(r"[=:]\W*$", start) and re.findall(r"\w+", start)[-1:] != re.findall(r"\w+", own_start)[-1:]:
        return 0.0
    return difflib.SequenceMatcher(None, line[:400], known.masked[:400]).ratio()


def _fill(lines: list[str], number: int, known: _Line) -> None:
    """The empty lines that stood for the rest of a secret go, and so does the break before what followed it."""
    rest, filled = lines[number], ""
    for secret, after in known.secrets:
        before, found, rest = rest.partition(MASK)
        filled += before + (secret if found else "")
        for left in reversed(range(secret.count("\n") if found and not rest.strip() else 0)):
            following = lines[number + 1] if number + 1 < len(lines) else None
            if following is None or (following.strip() and (left or not following.startswith(after[:1] or "\n"))):
                break
            rest = lines.pop(number + 1)
    lines[number] = filled + rest


def _as_written(line: str, own: list[str]) -> str:
    """Another release may have masked what this one takes for no secret. The line is then known by the rest of it."""
    parts = line.split(MASK)
    if len("".join(parts).strip()) < 4 or len(parts) > 4:
        return line
    pattern = re.compile(r"\S+".join(map(re.escape, parts)))
    return next(filter(pattern.fullmatch, own), line)
