"""From an output to its digest: recognise it, score its lines, and fill the budget with the best of them."""

import importlib
import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from dhee.memory.text.secrets import MASK, mask, mask_output
from dhee.router.digests import lines as reading
from dhee.router.digests.lines import Line
from dhee.router.digests.output import NEVER, Output, Reading
from dhee.store.text import count_tokens, plural, shorten, token_eighths

SMALLEST_BUDGET = 10
_SHAPED = ("git", "data", "prose", "source", "matches", "listings")  # tried in order; any other output is a log
_SEEN_BEFORE = -4.0
_LARGEST_COMPARED = 8 << 20
_CLIPPED = 240  # characters shown of a line that is too long to quote whole
_ALARM = (
    r"(?i:(?:[\w./-]+: )?(?:fatal|error|[\w.]+(?:error|exception)):"
    r"|[\w/](?!\S*:\d)\S*: .*(?:no such file|permission denied))"
    r"|\w\S*: \*\*\* |(?:\w\S*: line \d+: +\d+ )?(?:Segmentation fault|Bus error|Aborted|Killed)\b|signal: "
    r"|FAIL(?:ED)?\b|not ok |(?:=+ |Tests: +)?[1-9]\d* (?:failed|failing)\b"
)
_REFUSED = r"(?i).*: (?:no such file|permission denied)"  # Too common in passing output to be an alarm there.


class Frame(NamedTuple):
    """The text of a digest's header and footer."""

    status: str  # as in "exit 1"
    pointer: str
    more: str  # a command that shows the rest of the output
    remark: str = ""


class Digest(NamedTuple):
    text: str
    kind: str  # "whole" if nothing is left out


class Digester:
    """Reads an output at most once, however many budgets it is then fitted to."""

    def __init__(
        self, output: Output, frame: Frame, *, passing: Output | None = None, focus: str = "", is_report: bool = False
    ) -> None:
        """`passing` is the last passing run of the same command. Lines with the words of `focus` are quoted first."""
        self._output, self._frame = output, frame
        self._passing, self._focus, self._is_report = passing, focus, is_report

    def within(self, budget: int) -> Digest:
        if (whole := _whole(self._output, self._frame, budget)) is not None:
            return Digest(whole, "whole")
        found, remark = self._scored
        frame = self._frame._replace(remark=self._frame.remark or remark)
        return Digest(_render(found, self._output, frame, budget), found.kind)

    @cached_property
    def _scored(self) -> tuple[Reading, str]:
        output = self._output
        try:
            found = _read(output, self._is_report)
            found, remark = _prefer_new(found, output, self._passing) if self._passing else (found, "")
            return (_with_focus(found, output, self._focus) if self._focus else found), remark
        except Exception:  # Whatever is wrong with a class, the output must still reach its reader.
            import logging

            logging.getLogger(__name__).exception("unexpected error in a digest")
            lines = output.sample.lines
            return Reading("text", lines, [-min(index, len(lines) - 1 - index) for index in range(len(lines))]), ""


def _whole(output: Output, frame: Frame, budget: int) -> str | None:
    if output.size > 16 * budget:  # Colours may take most of the bytes.
        return None
    data = output.start(output.size)
    text = mask_output(reading.visible(data)).removesuffix("\n")
    if frame.more and (MASK in text or "\ufffd" in text or b"\0" in data):
        framed = [frame.status, text, f"Exact bytes: {frame.more}"]
    else:
        framed = ["; ".join(filter(None, [frame.status, frame.pointer, frame.remark])), text]
    choices = [framed, [frame.status, text]]
    if not output.exit_code:
        choices.append([text])
    texts = ("\n".join(filter(None, parts)) for parts in choices)
    return next((text for text in texts if count_tokens(text + "\n") <= budget), None)


def _read(output: Output, is_report: bool) -> Reading:
    start = output.start(8192)
    if (
        start.count(b"\0") > 8
        and start[:2] not in (b"\xff\xfe", b"\xfe\xff")
        and reading.visible(start).count("\ufffd") > 8
    ):
        return Reading("binary", [], [], [f"{plural(output.size, 'byte')}, starting {start[:8].hex(' ')}"])
    if is_report:
        from dhee.router.digests.classes.prose import report

        return report(output)
    readings = (importlib.import_module(f"dhee.router.digests.classes.{name}").read(output) for name in _SHAPED)
    found: Reading | None = next(filter(None, readings), None) if output.head else None
    if found is None:
        from dhee.router.digests.classes import runs

        found = runs.read(output)
        reasons = _alarms(output.tail) if output.exit_code == 0 else []
    elif output.exit_code:  # The command failed, and the reason is likely in a line that does not fit the shape.
        lines = output.sample.lines
        ends = sorted({*lines[:20], *lines[-20:], *output.tail})
        reasons = _alarms(ends) + _alarms(ends, _REFUSED) or ([] if found.kind == "diff" else lines[-1:])
    else:
        reasons = [] if output.file else _alarms(output.tail)
    first = max([0.0, *found.scores]) + 1 if reasons else 0.0
    return found.plus([(line, first) for line in reasons])


def _alarms(lines: Sequence[Line], pattern: str = _ALARM) -> list[Line]:
    """Return the last three lines that report a failure. After a pipe or a `;`, the exit code may not show one."""
    return [line for line in lines if re.match(pattern, line.text)][-3:]


def _prefer_new(found: Reading, output: Output, passing: Output) -> tuple[Reading, str]:
    if max(output.size, passing.size) > _LARGEST_COMPARED:
        return found, ""
    ignored = b"0123456789" if found.is_log else b""  # In a log, counts and times differ in every run.

    def keyed(run: Output) -> Iterator[tuple[int, bytes, bytes]]:
        for first, data in run.in_whole_lines():
            yield from zip(itertools.count(first), data.translate(None, ignored).split(b"\n"), data.split(b"\n"))

    known = {key for _, key, _ in keyed(passing)}
    new = {number: data for number, key, data in keyed(output) if key not in known and data.strip()}
    best = max(found.scores, default=0.0)
    # A line that the passing run also had is not the cause. The best lines keep their score, since they are the totals.
    scores = [
        points + _SEEN_BEFORE if line.number not in new and points < best else points
        for points, line in zip(found.scores, found.lines, strict=True)
    ]
    found = found._replace(scores=scores)
    if len(new) <= min(40, output.total_lines / 5):  # If only a few lines are new, they are all worth quoting.
        found = found.plus([(line, max(best, 0.0) - 1) for n, data in new.items() for line in reading.split(data, n)])
    return found, f"{plural(len(new), 'line')} new since it last passed" if new else ""


def _with_focus(found: Reading, output: Output, focus: str) -> Reading:
    from dhee.store.search import terms

    words = [word.encode() for word in terms.content_words(focus)]
    counted: list[tuple[int, int, bytes]] = []
    for first, data in output.in_whole_lines():
        if any(word in data.lower() for word in words):
            lines = enumerate(data.split(b"\n"), first)
            counted += [(-count, n, line) for n, line in lines if (count := sum(w in line.lower() for w in words))]
            counted = sorted(counted)[:8]
    best = max([0.0, *found.scores])
    return found.plus([(line, best - count) for count, n, data in counted for line in reading.split(data, n)])


def _render(found: Reading, output: Output, frame: Frame, budget: int) -> str:
    total = output.total_lines

    def footer(left_out: int) -> str:
        return f"{left_out:,} of {plural(total, 'line')} left out" + (f": {frame.more}" if frame.more else "")

    header = "; ".join(filter(None, [frame.status, found.kind if found.kind != "log" else "", frame.remark]))
    room = 8 * budget - token_eighths(f"{header}\n{footer(total)}\n")
    if room < 0:
        shorter = (f"{frame.status}\n{frame.more}", f"{frame.status.partition(' (')[0]}\n{frame.pointer}")
        return next((text for text in shorter if count_tokens(text + "\n") <= budget), shorter[1])
    facts = []
    for_facts = room * 2 // 5 if found.lines else room
    for fact in (mask(" ".join(fact.split())) for fact in found.facts):
        if (cost := token_eighths(f"[{fact}]\n")) <= for_facts:
            facts.append(f"[{fact}]")
            room, for_facts = room - cost, for_facts - cost
    if found.lines and max(found.scores) == NEVER:  # No line was worth quoting, so quote the last three.
        found = found._replace(scores=[n if n >= len(found.lines) - 3 else NEVER for n in range(len(found.lines))])
    quoted = _choose(found, room, output.first_line - 1)
    shown = len({line.number for line in quoted if not line.text.endswith("…")})
    return "\n".join([header, *facts, *(line.text for line in quoted), footer(total - shown)])


def _choose(found: Reading, room: int, offset: int) -> Sequence[Line]:
    """Fill the room with the best lines, without repeats. Only the three best are clipped if they are too long."""
    order = sorted((n for n, points in enumerate(found.scores) if points > NEVER), key=lambda n: -found.scores[n])
    longest = room * 3 // 4
    chosen: dict[Line, Line] = {}
    said = set()

    def quote(line: Line, may_clip: bool) -> Line:
        text = line.text if found.keeps_spaces else " ".join(line.text.split())
        if may_clip and token_eighths(text) > longest:
            text = shorten(text, _CLIPPED if text[:_CLIPPED].isascii() else _CLIPPED // 3)
        return Line(line.number, f"{line.number + offset}: {text}")

    for rank, index in enumerate(order[:2000]):
        line = found.lines[index]
        if found.is_log and line.text.strip() in said:
            continue
        partner = [found.lines[found.needs[index]]] if index in found.needs else []
        for group in ([*partner, line], [line]) if rank < 3 else ([*partner, line],):
            quotes = {member: quote(member, rank < 3) for member in group if member not in chosen}
            if (cost := sum(token_eighths(quoted.text) + 2 for quoted in quotes.values())) <= room:
                chosen |= quotes
                said.add(line.text.strip())
                room -= cost
                break
    return sorted(chosen.values(), key=lambda quoted: quoted.number)
