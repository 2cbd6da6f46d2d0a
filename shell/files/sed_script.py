"""Parses a sed script into a flat list of instructions."""

import re
from typing import NamedTuple

from dhee.shell.call import encode
from dhee.shell.files import dialects, patterns
from dhee.shell.files.patterns import Pattern
from dhee.store.errors import Invalid, UsageError
from dhee.store.text import shorten

_ESCAPE = r"\\(?:x[0-9a-fA-F]{1,2}|o[0-7]{1,3}|d[0-9]{1,3}|.)"
_BRACKET = r"\[\^?+\]?+(?:\[:[a-z]{1,9}:\]|[^\]\n])*+\]"
_REFUSED = {"e": "runs a program", **dict.fromkeys("rR", "reads a file"), **dict.fromkeys("wW", "writes a file")}


class Address(NamedTuple):
    kind: str  # line, $, step or pattern; at the end of a range also + and ~
    number: int = 0
    step: int = 0
    pattern: Pattern | None = None  # None stands for the pattern that was last used


class Substitution(NamedTuple):
    pattern: Pattern | None
    replacement: list[bytes | int | str]  # text, a group's number, or one of the case marks L U l u E
    occurrence: int
    every: bool
    prints: bool


class Instruction(NamedTuple):
    letter: str
    first: Address | None
    last: Address | None
    negated: bool
    text: bytes = b""  # the text of a, i and c
    number: int = 0  # the place that b, t or T jumps to, the place where a block ends, or the exit code of q
    substitution: Substitution | None = None
    table: dict[int, int] | None = None  # the translation table of y


def parse(script: str, *, extended: bool) -> list[Instruction]:
    try:
        return _Parser(script, extended).instructions()
    except dialects.BadPattern as error:
        raise Invalid(str(error)) from None  # GNU's sed exits 1 where its grep exits 2.


def _plain(text: str) -> bytes:
    """Return the bytes of a text in the script, with its escapes read."""

    def piece(typed: str) -> bytes:
        character = dialects.sed_character(typed)
        return character.encode("latin-1") if character else encode(typed.removeprefix("\\"))

    return b"".join(map(piece, re.findall(rf"(?s){_ESCAPE}|[^\\]+", text)))


class _Parser:
    def __init__(self, script: str, extended: bool) -> None:
        self._script = script
        self._dialect = "extended" if extended else "basic"
        self._position = 0
        self._done: list[Instruction] = []
        self._blocks: list[int] = []
        self._labels: dict[str, int] = {}
        self._jumps: dict[int, str] = {}

    def instructions(self) -> list[Instruction]:
        while self._take(r"(?:[\s;]|#[^\n]*)*+") and self._position < len(self._script):
            self._done.append(self._instruction())
        if self._blocks:
            raise self._error("unmatched {")
        for place, label in self._jumps.items():
            if label and label not in self._labels:
                raise Invalid(f"there is no label '{shorten(label, 40)}' to jump to")
            self._done[place] = self._done[place]._replace(number=self._labels.get(label, len(self._done)))
        return self._done

    def _take(self, form: str) -> re.Match[str] | None:
        found = re.compile(form, re.DOTALL | re.ASCII).match(self._script, self._position)
        if found:
            self._position = found.end()
        return found

    def _need(self, form: str, problem: str = "") -> re.Match[str]:
        found = self._take(form)
        if found is None:
            raise self._error(problem)
        return found

    def _error(self, problem: str) -> Invalid:
        return Invalid(f"{problem}, at character {self._position} of '{shorten(self._script, 60)}'")

    def _instruction(self) -> Instruction:
        first, last = self._address(), None
        if first and self._take(r"[ \t]*,[ \t]*"):
            found = self._take(r"([+~])([0-9]{1,18})")
            last = Address(found[1], int(found[2])) if found else self._address()
            if last is None:
                raise self._error("an address is missing after the comma")
        if first == Address("line", 0) and not (last and last.kind == "pattern"):
            raise self._error("there is no line 0")
        negated, letter = self._need(r"[ \t]*+(!?+)[ \t]*+(.)", "a command is missing").groups()
        if (first and letter in ":}") or (last and letter in "qQ"):
            raise self._error(f"{letter} has too many addresses")
        instruction = self._completed(Instruction(letter, first, last, bool(negated)))
        if letter not in "{aic:btT":
            self._need(r"[ \t]*(?:[;\n]|(?=[}#])|\Z)", f"extra characters after {letter}")
        return instruction

    def _completed(self, instruction: Instruction) -> Instruction:
        letter, place = instruction.letter, len(self._done)
        if letter == "s":
            return instruction._replace(substitution=self._substitution())
        if letter == "y":
            return instruction._replace(table=self._table())
        if letter in "aic":
            return instruction._replace(text=self._text(letter))
        if letter in "qQ":
            return instruction._replace(number=int(self._need(r"[ \t]*([0-9]{0,9})")[1] or 0) % 256)
        if letter == "{":
            self._blocks.append(place)
        elif letter == "}":
            if not self._blocks:
                raise self._error("unexpected }")
            start = self._blocks.pop()
            self._done[start] = self._done[start]._replace(number=place)
        elif letter == ":":
            self._labels[self._need(r"[ \t]*([^\s;]+)", "a label is missing after :")[1]] = place
        elif letter in "btT":
            self._jumps[place] = self._need(r"[ \t]*([^\s;}]*)")[1]
        elif letter in _REFUSED:
            raise UsageError(f"the command {letter} is not supported, since it {_REFUSED[letter]}")
        elif letter not in "=dDgGhHlnNpPxz":
            raise self._error(f"unknown command {letter!r}")
        return instruction

    def _address(self) -> Address | None:
        if found := self._take(r"([0-9]{1,18})(?:~([0-9]{1,18}))?"):
            step = int(found[2] or 0)
            return Address("step" if step else "line", int(found[1]), step)
        if self._take(r"\$"):
            return Address("$")
        if found := self._take(r"/|\\([^\n\\])"):
            source = self._delimited(found[1] or "/", "an address", is_pattern=True)
            return Address("pattern", pattern=self._pattern(source, self._need("[IM]*")[0]))
        return None

    def _delimited(self, delimiter: str, what: str, *, is_pattern: bool = False) -> str:
        mark = re.escape(delimiter)
        piece = rf"\\.|{_BRACKET}|[^\\\n\[]" if is_pattern else r"\\.|[^\\\n]"
        text = self._need(rf"((?:(?!{mark})(?:{piece}))*+){mark}", f"{what} has no closing {delimiter}")[1]
        if delimiter == "&" and not is_pattern:
            return text
        return re.sub(r"(?s)\\(.)", lambda found: delimiter if found[1] == delimiter else found[0], text)

    def _pattern(self, source: str, flags: str) -> Pattern | None:
        flags = flags.upper()
        options = patterns.Options(self._dialect, "I" in flags, for_sed=True, multiline="M" in flags)
        return patterns.compile_any([source], options) if source else None

    def _substitution(self) -> Substitution:
        delimiter = self._need(r"[^\n\\]", "s is unfinished")[0]
        source, text = self._delimited(delimiter, "s", is_pattern=True), self._delimited(delimiter, "s")
        flags = self._need(r"[gpiImM0-9 \t]*")[0]
        if refused := self._take("[ew]"):
            raise UsageError(f"the flag {refused[0]} of s is not supported, since it {_REFUSED[refused[0]]}")
        numbers = [int(number) for number in re.findall("[0-9]{1,18}", flags)]
        if len(numbers) > 1 or numbers == [0] or max(flags.count("g"), flags.count("p")) > 1:
            raise self._error(f"s cannot take the flags {shorten(flags, 40)}")
        pattern = self._pattern(source, flags)
        replacement: list[bytes | int | str] = []
        for piece in re.findall(rf"(?s){_ESCAPE}|&|[^\\&]+", text):
            if re.fullmatch(r"&|\\[0-9]", piece):
                replacement.append(group := int(piece[1:] or 0))
                if pattern and group > pattern.groups:
                    raise self._error(f"the pattern has no group for {piece}")
            elif re.fullmatch(r"\\[LUluE]", piece):
                replacement.append(piece[1])
            else:
                replacement.append(_plain(piece))
        return Substitution(pattern, replacement, max(numbers, default=1), "g" in flags, "p" in flags)

    def _table(self) -> dict[int, int]:
        delimiter = self._need(r"[^\n\\]", "y is unfinished")[0]
        old, new = (_plain(self._delimited(delimiter, "y")).decode(errors="surrogateescape") for _ in "12")
        if len(old) != len(new):
            raise self._error("the two parts of y differ in length")
        return str.maketrans(old, new)

    def _text(self, letter: str) -> bytes:
        self._need(r"[ \t]*+(?=.)(?:\\[ \t]*\n|\\)?", f"the text is missing after {letter}")
        text = self._need(r"(?:\\.?|[^\\\n])*+\n?")[0]
        return _plain(text.removesuffix("\n")) + b"\n" if text else b""
