"""Users' patterns, matched in linear time. A plain text is looked for without importing re2."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from dhee.shell.call import encode
from dhee.shell.files import dialects
from dhee.shell.files.dialects import BadPattern
from dhee.store.errors import Invalid
from dhee.store.text import shorten, valid

Text = bytes | bytearray
Span = tuple[int, int]

_WORD_BYTES = frozenset(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz")
_MOST_RESCANNED = 64 * 1024 * 1024


class Options(NamedTuple):
    dialect: str = "basic"  # basic, extended, fixed or perl
    ignore_case: bool = False
    whole: str = ""  # "word" or "line", if a match must cover a whole one
    for_sed: bool = False  # the text is one line, which may hold newlines, and groups are captured
    multiline: bool = False  # for sed: ^ and $ match at those newlines too


class Pattern:
    required = b""  # every text that matches contains these bytes
    groups = 0
    by_character = False  # whether it matches UTF-8 characters rather than bytes

    def search(self, text: Text, position: int = 0) -> Sequence[Span] | None:
        """Return the spans of the first match and of its groups. A group that did not match has (-1, -1)."""
        raise NotImplementedError

    def prepared(self, text: Text) -> Text:
        """Return the text to pass to `search`. It has the same offsets as `text`."""
        return text

    def matches(self, text: Text) -> Iterator[Sequence[Span]]:
        """Yield every match, except an empty one that directly follows another."""
        text = self.prepared(text)
        position, last_end = 0, -1
        while position <= len(text) and (spans := self.search(text, position)):
            start, end = spans[0]
            if end > start or start != last_end:
                yield spans
            position, last_end = end + (start == end), end
            while self.by_character and position < len(text) and text[position] & 0xC0 == 0x80:
                position += 1


class _Plain(Pattern):
    def __init__(self, text: bytes, ignore_case: bool) -> None:
        self._fold = ignore_case and text.lower() != text.upper()
        self._text = text.lower() if self._fold else text
        self.required = b"" if self._fold else text

    def prepared(self, text: Text) -> Text:
        return text.lower() if self._fold else text

    def search(self, text: Text, position: int = 0) -> Sequence[Span] | None:
        start = text.find(self._text, position)
        return None if start < 0 else ((start, start + len(self._text)),)


class _Regex(Pattern):
    def __init__(self, compiled: Any, required: bytes, *, by_character: bool) -> None:
        self.required, self.by_character = required, by_character
        self._search = compiled.search
        marks = {number: name.decode() for name, number in compiled.groupindex.items()}
        self._starts = [number for number, name in marks.items() if name.startswith(dialects.WORD_START)]
        self._ends = [number for number, name in marks.items() if name.startswith(dialects.WORD_END)]
        self._keeps = [number for number, name in marks.items() if name.startswith(dialects.KEEP)]
        self._word = next((number for number, name in marks.items() if name == dialects.WORD), 0)
        self._groups = [number for number in range(1, compiled.groups + 1) if number not in marks]
        self._is_marked = bool(marks)
        self.groups = len(self._groups)

    def search(self, text: Text, position: int = 0) -> Sequence[Span] | None:
        if not self._is_marked:
            found = self._search(text, position)
            return found and [found.span(number) for number in range(self.groups + 1)]
        # The pattern for -w also matches the character before the word, so the search starts one byte early.
        start, rescanned = max(position - bool(self._word), 0), 0
        while start <= len(text) and (found := self._search(text, start)):
            first, end = found.span(self._word)
            if first >= position and self._edges_hold(text, found):
                first = max([first, *map(found.start, self._keeps)])
                return [(first, end), *map(found.span, self._groups)]
            start = found.start() + 1
            if (rescanned := rescanned + end - first) > _MOST_RESCANNED:
                raise Invalid(r"\< and \> are too slow on a line this long; use \b")
        return None

    def _edges_hold(self, text: Text, found: Any) -> bool:
        r"""Check that each \< starts a word and each \> ends one. re2 has only \b, which matches both."""

        def word_begins(at: int) -> bool:
            return at < len(text) and text[at] in _WORD_BYTES

        starts, ends = map(found.start, self._starts), map(found.start, self._ends)
        return all(at < 0 or word_begins(at) for at in starts) and not any(at >= 0 and word_begins(at) for at in ends)


def compile_any(sources: Sequence[str], options: Options) -> Pattern:
    """Compile a pattern that matches wherever any of `sources` does."""
    if not sources:
        return compile_any([r"[^\s\S]"], Options("perl"))  # This matches nothing.
    # A pattern matches bytes, as under LC_ALL=C. One with non-ASCII text matches characters, so that [éè] and -i work.
    unicode = any(not source.isascii() for source in sources) and all(valid(s) == s for s in sources)
    encoding = "utf-8" if unicode else "latin-1"
    parts = [
        dialects.translate(encode(source).decode(encoding), options.dialect, for_sed=options.for_sed)
        for source in sources
    ]
    required = parts[0].required.encode(encoding) if len(parts) == 1 else b""
    if len(parts) == 1 and parts[0].is_plain and not options.whole and not (unicode and options.ignore_case):
        return _Plain(required, options.ignore_case)
    regex = "|".join(f"(?:{part.regex})" for part in parts)
    if options.whole == "line":
        regex = f"^(?:{regex})$"
    elif options.whole == "word":
        regex = rf"(?:^|\W)(?P<{dialects.WORD}>{regex})(?:\W|$)"
    numbers = iter(range(len(regex)))
    regex = re.sub(dialects.NUMBER, lambda _: str(next(numbers)), regex)
    compiled = _compile(regex.encode(encoding), options, unicode, sources[0])
    return _Regex(compiled, b"" if options.ignore_case else required, by_character=unicode)


def _compile(regex: bytes, options: Options, unicode: bool, source: str) -> Any:
    import re2

    settings = re2.Options()
    settings.log_errors = False
    settings.longest_match = options.dialect != "perl"
    settings.case_sensitive = not options.ignore_case
    settings.encoding = re2.Options.Encoding.UTF8 if unicode else re2.Options.Encoding.LATIN1
    settings.never_nl = not options.for_sed
    settings.dot_nl = options.for_sed and not options.multiline
    settings.never_capture = not options.for_sed
    settings.max_mem = 64 * 1024 * 1024
    try:
        return re2.compile(b"(?m)" + regex if options.multiline or not options.for_sed else regex, settings)
    except re2.error as error:
        reason = error.args[0]
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)
        raise BadPattern(shorten(source, 60), reason.partition(":")[0]) from None
