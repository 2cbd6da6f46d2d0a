"""Text with its colours removed and its JSON escapes resolved, so that the rules need to know only plain text."""

import re
from collections.abc import Callable

# A text that was put into JSON twice has runs of backslashes.
_ESCAPE = r"""(?:\x1b|\\++(?:u001[bB]|x1[bB]|033|e))\[[0-9;?]*[A-Za-z]|\\++(?:(["'/nrt])|u(?!00[01])([0-9a-fA-F]{4}))"""
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def resolved(text: str) -> tuple[str, Callable[[int], tuple[int, int]]]:
    """Return the plain text, and a function that gives the span in `text` of the plain character at an offset."""
    pieces: list[str] = []
    stretches = [(0, 0, 1)]  # Each has its start in the plain text, its start in `text`, and a character's width there.
    done = length = 0
    for escape in re.finditer(_ESCAPE, text) if "\\" in text or "\x1b" in text else ():
        letter = chr(int(escape[2], 16)) if escape[2] else _CONTROLS.get(escape[1], escape[1] or "")
        pieces += [text[done : escape.start()], letter]
        length += escape.start() - done
        if letter:
            stretches.append((length, escape.start(), len(escape[0])))
        length, done = length + len(letter), escape.end()
        stretches.append((length, done, 1))

    def span_in_text(offset: int) -> tuple[int, int]:
        from bisect import bisect_right

        plain_start, start, width = stretches[bisect_right(stretches, offset, key=lambda stretch: stretch[0]) - 1]
        return start + offset - plain_start, start + offset - plain_start + width

    return "".join([*pieces, text[done:]]), span_in_text
