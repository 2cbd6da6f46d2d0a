"""Backslash escapes for the bytes that diff, tree and sed do not print as they are."""

import re

from dhee.shell.call import encode

_LETTERS = dict(zip(b'\a\b\t\n\v\f\r\\" ', b'abtnvfr\\" ', strict=True))


def c_escape(byte: int) -> bytes:
    return b"\\%c" % _LETTERS[byte] if byte in _LETTERS else b"\\%03o" % byte


def escaped(name: str, unsafe: bytes) -> str:
    """Escape each byte of the name that the regular expression `unsafe` matches."""
    return re.sub(unsafe, lambda found: c_escape(found[0][0]), encode(name)).decode()
