"""Which lines differ between two texts: Myers' shortest edit script, in linear space and with bounded work."""

import bisect
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

# A search to depth d takes about d * d steps. Past the first depth the script is no longer the shortest, and
# once the steps are spent, what is still undecided is replaced whole.
_EXACT_DEPTH = 700
_ROUGH_DEPTH = 48
_STEPS, _STEPS_A_LINE = 2_000_000, 8


class Hunk(NamedTuple):
    """The old lines from `old` to `old_end` give way to the new ones from `new` to `new_end`."""

    old: int
    old_end: int
    new: int
    new_end: int


def changes(old: Sequence[Hashable], new: Sequence[Hashable], margin: int = 0) -> list[Hunk]:
    """A change may slide `margin` lines into the ends that both share, as it does in GNU's diff."""
    head = _shared(old, new)
    tail = max(_shared(old[max(head - margin, 0) :][::-1], new[max(head - margin, 0) :][::-1]) - margin, 0)
    head = max(head - margin, 0)
    numbers: dict[Hashable, int] = {}
    a, b = (
        [numbers.setdefault(line, len(numbers)) for line in lines[head : len(lines) - tail]] for lines in (old, new)
    )
    # A line that the other text lacks is changed for certain, and most edits leave little else to search.
    in_both = set(a) & set(b)
    a_places, b_places = ([at for at, line in enumerate(lines) if line in in_both] for lines in (a, b))
    a_changed, b_changed = [True] * len(a), [True] * len(b)
    for x, y in _Matcher([a[at] for at in a_places], [b[at] for at in b_places]).pairs():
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
    """The places of the unchanged lines, and then the end."""
    return [at for at, is_changed in enumerate([*changed, False]) if not is_changed]


def _slide(lines: list[int], changed: list[bool], other: list[bool]) -> None:
    """Among equal lines a run of changes can move: to join another, to face one in the other text, or else down."""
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


class _Matcher:
    def __init__(self, a: list[int], b: list[int]) -> None:
        self._a, self._b = a, b
        self._steps = _STEPS + _STEPS_A_LINE * (len(a) + len(b))

    def pairs(self) -> Iterator[tuple[int, int]]:
        """The places of the lines that stay, in no order."""
        a, b = self._a, self._b
        depth = _EXACT_DEPTH
        pending = [Hunk(0, len(a), 0, len(b))]
        while pending:
            x, x_end, y, y_end = pending.pop()
            while x < x_end and y < y_end and a[x] == b[y]:
                yield x, y
                x, y = x + 1, y + 1
            while x < x_end and y < y_end and a[x_end - 1] == b[y_end - 1]:
                x_end, y_end = x_end - 1, y_end - 1
                yield x_end, y_end
            if x == x_end or y == y_end or self._steps < 0:
                continue
            box = Hunk(x, x_end, y, y_end)
            middle, is_exact = self._middle(box, depth)
            cuts = [middle]
            if not is_exact and depth == _EXACT_DEPTH:
                depth, cuts = _ROUGH_DEPTH, self._anchors(box) or cuts
            for cut in reversed([(x, y), *cuts]):
                pending.append(Hunk(cut[0], x_end, cut[1], y_end))
                x_end, y_end = cut

    def _middle(self, box: Hunk, depth: int) -> tuple[tuple[int, int], bool]:
        """A point on a shortest path, where searches from both corners meet; or, at `depth`, the furthest one."""
        a, b = self._a, self._b
        left, right, top, bottom = box
        # For each diagonal, which is x - y, the furthest x that each search has reached.
        ahead, behind = {left - top: left}, {right - bottom: right}
        for cost in range(1, depth + 1):
            self._steps -= 2 * cost
            reached = {}
            for diagonal in _diagonals(box, left - top, cost):
                x = max(ahead.get(diagonal - 1, -2) + 1, ahead.get(diagonal + 1, -1))
                y = x - diagonal
                while x < right and y < bottom and a[x] == b[y]:
                    x, y = x + 1, y + 1
                if diagonal in behind and behind[diagonal] <= x:
                    return (x, y), True
                reached[diagonal] = x
            ahead, reached = reached, {}
            for diagonal in _diagonals(box, right - bottom, cost):
                x = min(behind.get(diagonal - 1, right + 1), behind.get(diagonal + 1, right + 2) - 1)
                y = x - diagonal
                while x > left and y > top and a[x - 1] == b[y - 1]:
                    x, y = x - 1, y - 1
                if diagonal in ahead and ahead[diagonal] >= x:
                    return (x, y), True
                reached[diagonal] = x
            behind = reached
        points = ((min(x, right), min(x - diagonal, bottom)) for diagonal, x in ahead.items())
        return max(points, key=sum), False

    def _anchors(self, box: Hunk) -> list[tuple[int, int]]:
        """Of the lines that occur once in each text, the longest chain that is in the same order in both."""
        a, b = self._a[box.old : box.old_end], self._b[box.new : box.new_end]
        a_counts, b_counts = Counter(a), Counter(b)
        places = {line: y for y, line in enumerate(b, box.new) if a_counts[line] == b_counts[line] == 1}
        ends: list[int] = []  # for each length of chain, the least y that one ends on
        links: dict[int, tuple[int, int | None]] = {}  # for each y, its x and the y before it
        for x, line in enumerate(a, box.old):
            if line in places:
                length = bisect.bisect(ends, places[line])
                links[places[line]] = x, ends[length - 1] if length else None
                ends[length : length + 1] = [places[line]]
        chain, y = [], ends[-1] if ends else None
        while y is not None:
            chain.append((links[y][0], y))
            y = links[y][1]
        return chain[::-1]


def _diagonals(box: Hunk, origin: int, cost: int) -> range:
    """Those inside the box that a path from `origin` can end on after `cost` edits, highest first."""
    highest = min(origin + cost, box.old_end - box.new)
    lowest = max(origin - cost, box.old - box.new_end)
    return range(highest - (highest - origin - cost) % 2, lowest - 1, -2)
