"""Private keys, whose lines may each begin with a diff's sign, a line number or a file's name."""

import re
from collections.abc import Iterator

from dhee.memory.text.secrets.values import Span, is_random

_LONGEST = 20_000  # characters of one key
_MOST_OTHER_LINES = 5  # that a key may have in a row without base64: its headers and an empty line
_END = r"-{4,5} ?END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-{4,5}"


def block_at(text: str, start: int, end: int) -> Iterator[Span]:
    """Find the key that begins with this BEGIN line. Source code that only quotes the line has no key after it."""
    begin = re.compile(r"-{4,5} ?BEGIN [A-Z0-9 ]*$").search(text, max(0, start - 40), start)
    dashes = re.compile(r"[A-Z ]{0,10}-{4,5}").match(text, end)
    if begin and dashes and (last := _end_of_body(text, dashes.end())):
        yield begin.start(), last


def tail_at(text: str, start: int, end: int) -> Iterator[Span]:
    """Find the last lines of a key, where only its END line shows what they are."""
    ending = r"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{2,}+=*)\r?\n.{0,300}---- ?END [A-Z0-9 ]*\Z"
    last = re.compile(ending).search(text, max(0, start - 400), start)
    if last and (is_random(last[1]) or last[1].endswith("=")):
        first = max(0, start - _LONGEST, text.rfind("-----", 0, last.start()))
        yield last.span(1)
        yield from ((first + begin, first + stop) for begin, stop in stray_lines(text[first:start]))


def body_at(text: str, start: int, end: int) -> Iterator[Span]:
    """Find a key that has no BEGIN line, by the first characters of its format in base64."""
    opening = r"MII[\w+/]{3}IBA[DA]|MHcCAQEE|MC4CAQAw|MIG[\w+/]AgEA|b3BlbnNzaC1rZXk"
    if re.compile(opening).match(text, start) and (last := _end_of_body(text, start)):
        yield start, last


def putty_body_at(text: str, start: int, end: int) -> Iterator[Span]:
    if (count := re.compile(r" \d+\s+").match(text, end)) and (last := _end_of_body(text, count.end())):
        yield count.end(), last


def _end_of_body(text: str, start: int) -> int | None:
    last, others, position = None, 0, start
    for line in text[start : start + _LONGEST].split("\n"):
        closing = re.search(_END, line)
        runs = [run for run in re.finditer(r"[A-Za-z0-9+/]{24,}=*", line) if is_random(run[0])]
        if closing:
            is_all_body = re.fullmatch(r"\s*(?:[A-Za-z0-9+/=]+\s+)+", text[start : position + closing.start()])
            return position + closing.end() if last or runs or is_all_body else None
        if runs and (not last or not others or re.search(r"^\W*\S*\s*$|\S{60}", line)):
            last, others = position + runs[-1].end(), 0
        elif last and not others and (short := re.search(r"[A-Za-z0-9+/]+=+(?=\W*$)", line)):
            last, others = position + short.end(), 1
        elif (others := others + 1) > (1 if last else _MOST_OTHER_LINES) + 1:
            break
        position += len(line) + 1
    return last


def stray_lines(text: str) -> Iterator[Span]:
    """Find lines of base64 that are as long as a key's, except within a certificate or another public block."""
    position, is_public = 0, False
    for line in text.split("\n"):
        if "-----" in line:
            is_public = "BEGIN" in line and "PRIVATE" not in line
        line_end = len(line.rstrip("\r"))
        if line_end >= 64 and not is_public and " " not in line[line_end - 64 : line_end]:
            body = r"(?:(?<![\w+/=])|(?<=^\+))(?<!sha384-)[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?$"
            found = re.compile(body).search(line, max(0, line_end - 71), line_end)
            if found and not (found[0].islower() or found[0].isupper()) and is_random(found[0]):
                yield position + found.start(), position + found.end()
        position += len(line) + 1
