"""Putting a user's secrets back into a text that left masked, was edited elsewhere, and has come back.

A secret goes back only where its place is certain and masking will hide it again. Otherwise the user's own line is
kept at the end of the text, between conflict markers.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from dhee.memory.text.secrets import MASK, find, mask

KEPT = "<<<<<<< your own lines: after an edit elsewhere, Dhee cannot tell where their secrets belong"
_END_OF_KEPT = ">>>>>>> put each secret in its place above, then delete this part"


class _Place(NamedTuple):
    heading: int | None  # the number of the nearest heading above the line
    previous: str  # the nearest line above it that has no mask
    marks: list[object]  # ways to recognise the line, the surest first


def restored(data: bytes, original: bytes) -> bytes:
    """Return `data` with the secrets of `original` in it. A secret is dropped only if its mask was deleted."""
    if MASK.encode() not in data:
        return data
    text, own = (side.decode(errors="surrogateescape") for side in (data, original))
    old, new = mask(own).split("\n"), text.split("\n")
    if old == new:
        return original
    new = [_as_written(line, old, new) if MASK in line else line for line in new]
    # A mask that the original holds already, from another machine, stands for itself.
    spans = find(own)
    spans += [m.span() for m in re.finditer(re.escape(MASK), own) if not any(a <= m.start() < b for a, b in spans)]
    each = ((own[start:end], own[end : end + 1]) for start, end in sorted(spans))  # with the character after it
    secrets = {n: [next(each) for _ in range(line.count(MASK))] for n, line in enumerate(old) if MASK in line}
    in_old, in_new = Counter(old), Counter(new)
    anchors = {line for line in old if in_old[line] == in_new[line] == 1}
    before, after = _places(old, anchors), _places(new, anchors)
    placed = {number: secrets[source] for source, number in _pairs(before, after).items()}
    if not _filled(new, placed):
        placed = {number: held for number, held in placed.items() if _filled(new, {number: held})}
    left = [n for n, held in secrets.items() if held not in placed.values() and any(s != MASK for s, _ in held)]
    if not left or (len(placed) == len(after) and KEPT not in old):
        return _filled(new, placed) or original
    # Some secrets are recognised only by the lines around them, so more of those are kept until all are hidden.
    for reach in (0, 1, 3, len(old)):
        ends = {n: n + 1 + sum(secret.count("\n") for secret, _ in secrets[n]) for n in left}
        near = {line for n in left for line in (before[n].heading, *range(n - reach, ends[n] + reach))}
        kept = [n for n, line in enumerate(old) if n in near and line not in (KEPT, _END_OF_KEPT)]
        in_kept = {number: secrets[n] for number, n in enumerate(kept, len(new) + 1) if n in secrets}
        if result := _filled([*new, KEPT, *(old[n] for n in kept), _END_OF_KEPT, ""], placed | in_kept):
            return result
    return original


def _places(lines: list[str], anchors: set[str]) -> dict[int, _Place]:
    """Describe each line that has a mask. An anchor is a line that occurs exactly once in both texts."""
    places, heading, previous, passed = {}, None, "", list[str]()
    for number, line in enumerate(lines):
        if MASK in line:
            title = "" if heading is None else lines[heading]
            names = tuple(tuple(re.findall(r"\w+", part)) for part in line.split(MASK)[:-1])
            above = frozenset(passed), *passed[-1:]
            marks = [(title, line, above), (title, line), (title, names), (title, names, above)]
            under_anchor = (line, previous) if {line, previous} <= anchors else object()
            places[number] = _Place(heading, previous, [*marks, under_anchor])
        elif line.strip():
            heading = number if re.fullmatch(r"(?:#|<{7}).*|\[.*\]|.*:", line.strip()) else heading
            previous = line
            passed += {line} & anchors
    return places


def _pairs(before: dict[int, _Place], after: dict[int, _Place]) -> dict[int, int]:
    """Map old line numbers to new ones. Two lines pair up if they have a mark that no other line has."""
    groups = defaultdict[tuple[int, object], tuple[list[int], list[int]]](lambda: ([], []))
    for side, places in enumerate((before, after)):
        for number, place in places.items():
            for mark in enumerate(place.marks):
                groups[mark][side].append(number)
    pairs: dict[int, int] = {}
    for (rank, _), (old, new) in sorted(groups.items(), key=lambda group: group[0][0]):
        is_sure = len(old) == len(new) and (len(old) == 1 or rank == 0)  # Lines that nothing tells apart go in order.
        if is_sure and pairs.keys().isdisjoint(old) and set(new).isdisjoint(pairs.values()):
            pairs.update(zip(old, new, strict=True))
    # While a mask is unaccounted for, it may be the rightful place of any secret whose line has a new neighbour.
    return {n: m for n, m in pairs.items() if len(pairs) == len(after) or before[n].previous == after[m].previous}


def _filled(lines: list[str], secrets: dict[int, list[tuple[str, str]]]) -> bytes | None:
    """Return the text with these secrets in it, or None if masking would not hide them all again."""
    filled = list(lines)
    for number in sorted(secrets, reverse=True):
        rest, line = filled[number], ""
        for secret, after in secrets[number]:
            before, _, rest = rest.partition(MASK)
            line += before + secret
            # Remove the empty lines that stood for the rest of the secret, and rejoin the text that followed it.
            for left in reversed(range(0 if rest.strip() else secret.count("\n"))):
                following = filled[number + 1] if number + 1 < len(filled) else None
                if following is None or (following.strip() and (left or not following.startswith(after or "\n"))):
                    break
                rest = filled.pop(number + 1)
        filled[number] = line + rest
    text = "\n".join(filled)
    is_hidden = "".join(mask(text).split()) == "".join(mask("\n".join(lines)).split())
    return text.encode(errors="surrogateescape") if is_hidden else None


def _as_written(line: str, old: list[str], new: list[str]) -> str:
    """Another release may mask what this one takes for no secret. Then the rest of the line identifies it."""
    parts = line.split(MASK)
    if len("".join(parts).strip()) < 4 or len(parts) > 4 or new.count(line) > 1:
        return line
    pattern = re.compile(r"\S+".join(map(re.escape, parts)))
    same = [own for own in old if pattern.fullmatch(own) and (MASK in own or own not in new)]
    return same[0] if len(same) == 1 and MASK not in same[0] else line
