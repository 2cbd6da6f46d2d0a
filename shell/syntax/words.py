"""Quotes and braces.

A word has three forms. It is first "typed", with its quotes. In the "escaped" form the quotes are gone, and a backslash
stands before each special character that they protected. A command gets the "literal" form, without those backslashes.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from dhee.store.errors import UsageError
from dhee.store.text import shorten

# A word and its quotes are one token. If each piece were a token, `a "b" c` could not be told from `a"b"c`.
WORD = (
    r"""(?!#|\\\n)(?:\$'(?:[^'\\]++|\\[\s\S])*+'|[^ \t\n'"\\|&;<>()]|\\[\s\S]?|'[^']*+'"""
    r"""|"(?:[^"\\]++|\\[\s\S])*+")++"""
)
_MOST_ALTERNATIVES = 10_000  # of one word
_MOST_IN_A_LINE = 100_000
_SEQUENCE = r"(-?[0-9]{1,9})\.\.(-?[0-9]{1,9})|([A-Z])\.\.([A-Z])|([a-z])\.\.([a-z])"
_LOOPS = ("for", "while", "until", "select", "do", "done")
_BRANCHES = ("if", "then", "elif", "else", "fi", "case", "esac", "function", "{", "}", "[[", "!")
_EXPANSION = r"`|\$(?:[A-Za-z_]\w*|[\d{(\[@*#?$!-])"
_QUOTED = r"""(?s)\\(.?)|'([^']*)'|\$'((?:[^'\\]++|\\.)*+)'|\$?"((?:[^"\\]++|\\.)*+)"|""" + _EXPANSION
_ESCAPE = r"(?s)\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|[0-7]{1,3}|.)"  # inside $'...'
_CONTROLS = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))


def unsupported(what: str, example: str) -> UsageError:
    return UsageError(f"{what} ({example}) is not part of this shell; if it is meant as text, put it in 'quotes'")


def refuse_programming(first_word: str) -> None:
    if first_word in _LOOPS:
        raise unsupported("a loop", first_word)
    if first_word in _BRANCHES:
        raise unsupported("a compound command", first_word)
    if re.match(r"[A-Za-z_]\w*=", first_word):
        raise unsupported("a variable", shorten(first_word, 30))


def _refusal(expansion: str) -> UsageError:
    if expansion in ("`", "$(", "$["):
        return unsupported("substitution", "`...`" if expansion == "`" else "$(...)")
    return unsupported("a variable", shorten(expansion, 30))


def escaped(word: str) -> str:
    def unquote(found: re.Match[str]) -> str:
        if found.lastindex is None:
            raise _refusal(found[0])
        text = found[found.lastindex]
        if found.lastindex == 1:
            text = "" if text == "\n" else text or "\\"
        elif found.lastindex == 3:
            text = re.sub(_ESCAPE, lambda escape: unescaped(escape[1]), text).partition("\0")[0]
        elif found.lastindex == 4:
            text = _expanded(text, '"')
        return re.sub(r"[\\*?\[\]{},.!^-]", r"\\\g<0>", text)

    return re.sub(_QUOTED, unquote, word)


def literal(word: str) -> str:
    return re.sub(r"(?s)\\(.)", r"\1", word) if "\\" in word else word


def unquoted_document(body: str) -> str:
    try:
        return _expanded(body, "")
    except UsageError as error:
        raise UsageError(f"{str(error).partition(';')[0]}; to keep it as text, quote the mark: <<'EOF'") from None


def _expanded(text: str, quote: str) -> str:
    def replace(found: re.Match[str]) -> str:
        if found[1] is None:
            raise _refusal(found[0])
        return found[1].strip("\n")

    return re.sub(rf"\\([\\$`\n{quote}])|{_EXPANSION}", replace, text)


def unescaped(code: str) -> str:
    r"""Return the character that a backslash and `code` stand for, as in \n, \101, \x41 or \u00e9."""
    if code[0] == "u" and code[1:]:
        return chr(int(code[1:], 16))
    if code[0] in "01234567" or code[1:]:
        byte = int(code[1:], 16) if code[0] == "x" else int(code, 8) % 256
        return bytes([byte]).decode(errors="surrogateescape")
    return _CONTROLS.get(code, "\\" + code)


def alternatives(word: str) -> list[str]:
    """Expand the braces of an escaped word, as in `a{b,c}` and `{1..3}`."""
    done: list[str] = []
    pending = [word]
    work = 0
    while pending:
        word = pending.pop()
        work += len(word)
        found = _first_braces(word) if "{" in word else None
        if found is None:
            done.append(word)
            continue
        start, end, choices = found
        if len(done) + len(pending) + len(choices) > _MOST_ALTERNATIVES or work + len(word) * len(choices) > 1 << 20:
            raise _too_many(_MOST_ALTERNATIVES, 1)
        pending += [f"{word[:start]}{choice}{word[end:]}" for choice in reversed(choices)]
    return done


def check_braces(line: Iterable[str]) -> None:
    """Refuse a command line if the braces of all its escaped words together make too many words."""
    count = size = 0
    for made in (alternatives(word) for word in line if "{" in word):
        count, size = count + len(made), size + sum(map(len, made))
        if count > _MOST_IN_A_LINE or size > 4 << 20:
            raise _too_many(_MOST_IN_A_LINE, 4)


def _too_many(words: int, mebibytes: int) -> UsageError:
    return UsageError(f"the braces make over {words:,} words or {mebibytes} MiB; quote them if they are text")


def _first_braces(word: str) -> tuple[int, int, list[str]] | None:
    """Return the start, the end and the choices of the leftmost braces that expand."""
    opened: list[list[int]] = []
    first: list[int] | None = None  # the positions of the opening brace, the commas and the closing brace
    for mark in re.finditer(r"(?s)\\.|[{},]", word):
        if mark[0] == "{":
            opened.append([mark.start()])
        elif mark[0] == "," and opened:
            opened[-1].append(mark.start())
        elif mark[0] == "}" and opened:
            cuts = [*opened.pop(), mark.start()]
            is_expanded = cuts[2:] or re.compile(_SEQUENCE).fullmatch(word, cuts[0] + 1, cuts[1])
            if is_expanded and (first is None or cuts[0] < first[0]):
                first = cuts
    if first is None:
        return None
    choices = [word[a + 1 : b] for a, b in pairwise(first)]
    sequence = re.fullmatch(_SEQUENCE, word[first[0] + 1 : first[-1]])
    return first[0], first[-1] + 1, _sequence(sequence) if sequence else choices


def _sequence(found: re.Match[str]) -> list[str]:
    ends = [end for end in found.groups() if end]
    first, last = map(int if found[1] else ord, ends)
    step = 1 if first <= last else -1
    numbers = range(first, last + step, step)[: _MOST_ALTERNATIVES + 1]
    width = max(map(len, ends)) if any(re.match(r"-?0\d", end) for end in ends) else 0
    return [f"{number:0{width}}" if found[1] else chr(number) for number in numbers]
