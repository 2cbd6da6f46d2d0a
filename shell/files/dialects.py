"""Regular expressions as GNU's tools read them, rewritten for re2."""

import re
from typing import NamedTuple

from dhee.store.errors import UsageError
from dhee.store.text import shorten

LONGEST_PATTERN = 64 * 1024

# re2 has no \<, \>, \K or -w, so named groups mark their places, and `dhee.shell.files.patterns` checks them.
# Each name must be unique, so that module also replaces NUMBER with a serial number.
WORD, WORD_START, WORD_END, KEEP = "_word", "_start", "_end", "_keep"
NUMBER = "\0"

_CLASSES = "alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit"
_MEMBER = r"\[:[^\]]{0,20}?:\]|\[=.=\]|\[\..\.\]"
_BRACKET = rf"\[\^?+\]?+(?:{_MEMBER}|[^\]])*+\]"
_SED_ESCAPE = r"\\(?:[afnrtv]|x[0-9a-fA-F]{1,2}|o[0-7]{1,3}|d[0-9]{1,3})"
_SETS = {r"\w": r"\w", r"\W": r"\W", r"\s": "[[:space:]]", r"\S": "[^[:space:]]", ".": "."}
_ANCHORS = {
    r"\b": r"\b",
    r"\B": r"\B",
    r"\`": "^",
    r"\'": "$",
    r"\<": rf"(?P<{WORD_START}{NUMBER}>\b)",
    r"\>": rf"(?P<{WORD_END}{NUMBER}>\b)",
}


class BadPattern(UsageError):
    def __init__(self, source: str, reason: str) -> None:
        super().__init__(f"'{shorten(source, 60)}' is not a valid pattern: {reason}")


class Translation(NamedTuple):
    regex: str
    required: str  # a text that every match contains
    is_plain: bool  # whether the pattern is only that text


def translate(source: str, dialect: str, *, for_sed: bool = False) -> Translation:
    if len(source) > LONGEST_PATTERN:
        raise UsageError(f"the pattern is over the limit of {LONGEST_PATTERN >> 10} KiB")
    if dialect == "fixed" or not re.search(r"[\\.*+?^$|(){\[]", source):
        return Translation("".join(map(_quoted, source)), source, True)
    if dialect == "perl":
        return Translation(re.sub(_PERL, _perl_piece, source), "", False)
    return _Posix(source, dialect == "extended", for_sed).translate()


def sed_character(escape: str) -> str | None:
    r"""Return the character for an escape such as \t or \x41 in a sed script, or None if it is not one."""
    if not re.fullmatch(_SED_ESCAPE, escape):
        return None
    if escape[2:]:
        return chr(int(escape[2:], {"x": 16, "o": 8, "d": 10}[escape[1]]) % 256)
    return "\a\f\n\r\t\v"["afnrtv".index(escape[1])]


def _quoted(character: str) -> str:
    return character if character.isascii() and character.isalnum() else f"\\x{{{ord(character):x}}}"


def _too_slow(what: str, example: str) -> UsageError:
    return UsageError(f"{what} ({example}) is not supported, since patterns run in linear time")


_PERL = r"(?s)\\Q.*?(?:\\E|\Z)|\\.|\[\^?+\]?+(?:\[:\w+:\]|\\.|[^\]])*+\]?|\(\?(?:<?[=!]|P=|P?<\w+>)|\x00"


def _perl_piece(found: re.Match[str]) -> str:
    piece = found[0]
    if re.fullmatch(r"\\[1-9gk]|\(\?P=", piece):
        raise _too_slow("a back-reference", piece)
    if re.fullmatch(r"\(\?<?[=!]", piece):
        raise _too_slow("lookaround", f"{piece}...)")
    if piece.startswith("(?"):
        return "(?:"
    if piece.startswith(r"\Q"):
        return "".join(map(_quoted, piece[2:].removesuffix(r"\E")))
    same = {r"\K": f"(?P<{KEEP}{NUMBER}>)", r"\h": r"[ \t]", r"\A": "^", r"\z": "$", r"\Z": "$", r"\e": r"\x1b"}
    return same.get(piece, piece.replace("\0", r"\x00"))


class _Posix:
    def __init__(self, source: str, extended: bool, for_sed: bool) -> None:
        self._source, self._extended, self._for_sed = source, extended, for_sed
        self._mark = "" if extended else "\\"  # the prefix that makes ( ) | + ? and { operators
        self._pieces: list[str] = []
        self._open: list[int] = []  # where each unclosed group begins
        self._atom: int | None = None  # the first of the pieces that a quantifier would repeat
        self._is_repeated = False
        self._runs: list[list[str]] = [[]]  # the stretches of plain text outside any group
        self._has_branches = False
        self._sed_escape = f"{_SED_ESCAPE}|" if for_sed else ""

    def translate(self) -> Translation:
        mark = re.escape(self._mark)
        interval = rf"{mark}\{{(?:[0-9]+,?[0-9]*|,[0-9]*){mark}\}}"
        tokens = []
        for found in re.finditer(rf"(?s){_BRACKET}|{interval}|{self._sed_escape}\\.|.", self._source):
            if found[0] in ("[", "\\"):
                raise self._bad("unmatched [" if found[0] == "[" else "trailing backslash")
            tokens.append(found[0])
        for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
            self._take(before, token, after)
        if self._open:
            raise self._bad(f"unmatched {self._mark}(")
        required = "" if self._has_branches else max(map("".join, self._runs), key=len)
        return Translation("".join(self._pieces), required, len(self._runs) == 1)

    def _bad(self, reason: str) -> BadPattern:
        return BadPattern(self._source, reason)

    def _take(self, before: str, token: str, after: str) -> None:
        mark = self._mark
        if token in ("*", mark + "+", mark + "?") or token.startswith(mark + "{"):
            self._quantifier(token)
        elif token == mark + "(":
            self._open.append(len(self._pieces))
            self._add("(", repeatable=False)
        elif token == mark + ")" and self._open:
            self._add(")")
            self._atom = self._open.pop()
        elif token == mark + ")" and (self._for_sed or not self._extended):
            raise self._bad(f"unmatched {token}")
        elif token == mark + "|":
            self._has_branches |= not self._open
            self._add("|", repeatable=False)
        elif token == "^" and (self._extended or before in ("", r"\(", r"\|")):
            self._add("^", repeatable=self._extended and not self._for_sed)
        elif token == "$" and (self._extended or after in ("", r"\)", r"\|")):
            self._add("$")
        elif token in _SETS or token in _ANCHORS:
            self._add(_SETS.get(token) or _ANCHORS[token])
        elif token[0] == "[":
            self._add(self._bracket(token[1:-1]))
        elif re.fullmatch(r"\\[1-9]", token):
            raise _too_slow("a back-reference", token)
        else:
            self._text((self._for_sed and sed_character(token)) or token[-1])

    def _add(self, piece: str, *, repeatable: bool = True) -> None:
        self._atom, self._is_repeated = len(self._pieces) if repeatable else None, False
        self._pieces.append(piece)
        self._runs.append([])

    def _text(self, text: str) -> None:
        for character in text:
            self._atom, self._is_repeated = len(self._pieces), False
            self._pieces.append(_quoted(character))
            if not self._open:
                self._runs[-1].append(character)

    def _quantifier(self, token: str) -> None:
        quantifier = token.replace("\\", "")
        if self._atom is None and self._for_sed and (self._extended or quantifier[0] == "{"):
            raise self._bad(f"{token} follows nothing")
        if quantifier == "{" and (self._for_sed or not (self._extended or self._atom is None)):
            raise self._bad(f"unmatched {token}")
        if quantifier == "{" or (self._atom is None and not self._extended):
            self._text(quantifier)
        elif self._atom is not None:
            if self._is_repeated:  # re2 would read `a+?` as lazy, and refuse `a**`.
                self._pieces[self._atom] = "(?:" + self._pieces[self._atom]
                self._pieces.append(")")
            self._pieces.append(re.sub(r"(?<=[{,])0+(?=[0-9])", "", quantifier.replace("{,", "{0,")))
            self._is_repeated = True
            del self._runs[-1][-1:]
            self._runs.append([])
            if re.search("[1-9][0-9]{4}", quantifier):
                raise self._bad("invalid repetition size")

    def _bracket(self, inside: str) -> str:
        if re.fullmatch(r":[a-z]+:", inside):
            raise self._bad(f"a character class is written [[{inside}]]")
        negated = inside.startswith("^")
        one = rf"{_MEMBER}|{self._sed_escape}."
        members = []
        for low, high in re.findall(rf"(?s)({one})(?:-({one}))?", inside[negated:]):
            if low.startswith("[:") or high.startswith("[:"):
                if high or not re.fullmatch(rf"\[:(?:{_CLASSES}):\]", low):
                    raise self._bad("invalid character class")
                members.append(low)
                continue
            first, last = (sed_character(end) or end[len(end) // 2] for end in (low, high or low))
            if first > last:
                raise self._bad("invalid range end")
            members.append(f"{_quoted(first)}-{_quoted(last)}")
        return f"[{'^' if negated else ''}{''.join(members)}]"
