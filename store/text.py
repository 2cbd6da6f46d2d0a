"""Bytes to text, and the measures of text that every floor shares."""

import re
from collections.abc import Iterable

# Kana, Han and Hangul.
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"

NOT_TEXT = "not UTF-8 text; if it is in another encoding, such as UTF-16, save it as UTF-8"


def decode(data: bytes, encoding: str = "utf-8-sig") -> str:
    """The text with Unix line ends, and no byte-order mark or NUL. A stray byte becomes U+FFFD."""
    return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def is_text(data: bytes) -> bool:
    """Whether `decode` gives something worth reading: a few stray bytes do not make a file binary."""
    start = data[:65_536].decode(errors="replace")
    nuls = start.count("\0")
    return nuls <= 1 + len(start) // 500 and 10 * (nuls + start.count("\ufffd")) <= 3 * len(start)


def valid(text: str) -> str:
    """`text` without the lone surrogates that a stray byte in an argument or a JSON escape leaves."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def unhidden(text: str) -> str:
    """`text` with its control characters spelt out, so that they cannot hide anything from a reviewer."""
    hidden = "[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
    return re.sub(hidden, lambda found: ascii(found[0])[1:-1], text)


def one_line(name: str) -> str:
    """Escape the line breaks in a name or path. In a listing they would look like the start of another entry."""
    return name.replace("\n", "\\n").replace("\r", "\\r")


def token_eighths(text: str) -> int:
    """`count_tokens` before rounding, so that the costs of pieces add up."""
    return 2 * len(text) + 3 * (len(text.encode(errors="replace")) - len(text))


def count_tokens(text: str) -> int:
    """An estimate that errs high: a quarter for an ASCII character, and up to one for CJK."""
    return -(-token_eighths(text) // 8)


def shorten(text: str, limit: int) -> str:
    """`text` on one line of at most `limit` characters."""
    line = " ".join(text[: limit * 8].split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def ends(text: str, limit: int) -> str:
    """`text`, or as much of its start and of its end as makes `limit` characters."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n{text[-limit // 2 :]}"


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of an error message that names the nearest of `choices`, or nothing."""
    import difflib

    near = difflib.get_close_matches(word[:100], list(choices), n=1)
    return f"; did you mean '{near[0]}'?" if near else ""


def fingerprint(data: bytes) -> bytes:
    from _blake2 import blake2b  # The same as hashlib's, whose import loads OpenSSL and costs a hook 2.5 ms.

    return blake2b(data, digest_size=16).digest()
