"""Finds the lines that differ between two texts, and places each change where GNU's diff would."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

# rapidfuzz takes time in proportion to the product of the two lengths, so long texts are compared a window at a time.
_WINDOW = 20_000  # lines


class Hunk(NamedTuple):
    """The old lines from `old` up to `old_end` are replaced by the new lines from `new` up to `new_end`."""

    old: int
    old_end: int
    new: int
    new_end: int


def changes(old: Sequence[Hashable], new: Sequence[Hashable], margin: int = 0) -> list[Hunk]:
    """Return the changes in order. As in GNU's diff, one may slide `margin` lines into the common start or end."""
    head = max(_shared(old, new) - margin, 0)
    tail = max(_shared(old[head:][::-1], new[head:][::-1]) - margin, 0)
    numbers: dict[Hashable, int] = {}
    a, b = (
        [numbers.setdefault(line, len(numbers)) for line in lines[head : len(lines) - tail]] for lines in (old, new)
    )
    # A line that the other text lacks is changed for certain, and most edits leave little else to search.
    in_both = set(a) & set(b)
    a_places, b_places = ([at for at, line in enumerate(lines) if line in in_both] for lines in (a, b))
    a_changed, b_changed = [True] * len(a), [True] * len(b)
    for x, y in _common([a[at] for at in a_places], [b[at] for at in b_places]):
        a_changed[a_places[x]] = b_changed[b_places[y]] = False
    _slide(a, a_changed, b_changed)
    _slide(b, b_changed, a_changed)
    found = []
    x = y = 0
    for next_x, next_y in zip(_kept(a_changed), _kept(b_changed), strict=True):
        if (x, y) != (next_x, next_y):
            found.append(Hunk(head + x, head + next_x, head + y, head + next_y))
        x, y = next_x + 1, next_y + 1
    return found


def _shared(a: Sequence[Hashable], b: Sequence[Hashable]) -> int:
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _kept(changed: list[bool]) -> list[int]:
    """Return the indexes of the unchanged lines, followed by the number of lines."""
    return [at for at, is_changed in enumerate([*changed, False]) if not is_changed]


def _slide(lines: list[int], changed: list[bool], other: list[bool]) -> None:
    """Move each run of changed lines along the equal lines around it, as GNU's diff does.

    A run joins another run if it can. It ends up opposite a change in the other text, or else as far down as it goes.
    """
    other_kept = [-1, *_kept(other)]
    start = kept = 0  # `kept` counts the unchanged lines before the run

    def faces_change() -> bool:
        return other_kept[kept + 1] - other_kept[kept] > 1

    while start < len(lines):
        if not changed[start]:
            start, kept = start + 1, kept + 1
            continue
        end, length, facing = _run_end(changed, start), 0, None
        while length != end - start:
            length = end - start
            while start and lines[start - 1] == lines[end - 1]:
                start, end, kept = start - 1, end - 1, kept - 1
                changed[start], changed[end] = True, False
                while start and changed[start - 1]:
                    start -= 1
            facing = end if faces_change() else None
            while end < len(lines) and lines[start] == lines[end]:
                changed[start], changed[end] = False, True
                start, end, kept = start + 1, _run_end(changed, end), kept + 1
                facing = end if faces_change() else facing
        while facing is not None and end > facing:
            start, end, kept = start - 1, end - 1, kept - 1
            changed[start], changed[end] = True, False
        start = end


def _run_end(changed: list[bool], at: int) -> int:
    while at < len(changed) and changed[at]:
        at += 1
    return at


def _common(a: list[int], b: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the index in `a` and in `b` of each line of a longest common subsequence."""
    from rapidfuzz.distance import Indel  # It is slow to import, and equal files do not need it.

    x = y = 0
    while x < len(a) and y < len(b):
        # With `b` first, rapidfuzz breaks ties as GNU's diff does.
        blocks = Indel.editops(b[y : y + _WINDOW], a[x : x + _WINDOW]).as_matching_blocks()
        is_last = max(len(a) - x, len(b) - y) <= _WINDOW
        for in_a, in_b in ((block.b + step, block.a + step) for block in blocks for step in range(block.size)):
            # The best match for the second half of a window depends on what follows, so the next window starts there.
            if not is_last and max(in_a, in_b) >= _WINDOW // 2:
                x, y = x + in_a, y + in_b
                break
            yield x + in_a, y + in_b
        else:
            x, y = x + _WINDOW, y + _WINDOW
