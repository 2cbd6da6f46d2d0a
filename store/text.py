"""Bytes to text, and the measures of text that every floor shares."""

import codecs
import re
from collections.abc import Iterable

# Kana, Han and Hangul.
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> str | None:
    """The text in `data` with Unix line ends and no byte-order mark, or None if it is not text."""
    text = _characters(data)
    if text is None or "\0" in text:
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _characters(data: bytes) -> str | None:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    try:
        text = data.decode(encoding)
        if "\0" not in text:
            return text
    except UnicodeDecodeError:
        pass
    from charset_normalizer import from_bytes

    guesses = from_bytes(data, cp_isolation=["utf_16_le", "utf_16_be"] if b"\0" in data else None)
    best = guesses.best()
    if best is None:
        return None
    # A few accented letters fit many code pages equally well, and this is the likeliest of them.
    for guess in guesses:
        if "cp1252" in guess.could_be_from_charset and guess.chaos <= best.chaos and not best.multi_byte_usage:
            return str(guess)
    return str(best)


def valid(text: str) -> str:
    """`text` without the lone surrogates that a stray byte in an argument or a JSON escape leaves."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def unhidden(text: str) -> str:
    """With its control characters spelt out. They could hide from a reviewer the very text that is being approved."""
    hidden = "[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
    return re.sub(hidden, lambda found: ascii(found[0])[1:-1], text)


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


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of an error message that names the nearest of `choices`, or nothing."""
    import difflib

    near = difflib.get_close_matches(word[:100], list(choices), n=1)
    return f"; did you mean '{near[0]}'?" if near else ""


def fingerprint(data: bytes) -> bytes:
    import hashlib

    return hashlib.blake2b(data, digest_size=16).digest()
