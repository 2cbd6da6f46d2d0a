"""sort and uniq."""

import io
import itertools
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from dhee.shell.call import LARGEST_INPUT, MOST_LINES, NULL, encode
from dhee.shell.command import Call, Flag, command
from dhee.store.errors import Invalid, UsageError
from dhee.store.text import shorten

_LETTERS = {
    "b": Flag("-b --ignore-leading-blanks", "ignore leading blanks"),
    "d": Flag("-d --dictionary-order", "heed only blanks, letters and digits"),
    "f": Flag("-f --ignore-case", "ignore case"),
    "n": Flag("-n --numeric-sort", "by number"),
    "g": Flag("-g --general-numeric-sort", "by number, with exponents"),
    "h": Flag("-h --human-numeric-sort", "by size, such as 2K"),
    "V": Flag("-V --version-sort", "by version"),
    "r": Flag("-r --reverse", "reverse the order"),
}
_POSITION = r"([0-9]{1,9})(?:\.([0-9]{1,9}))?([bdfnghVr]*)"
_NUMBER = rb"[ \t]*(-?(?:[0-9]+\.?[0-9]*|\.[0-9]+))"


class _Key(NamedTuple):
    value: Callable[[bytes], Any]
    reverse: bool


@command(
    "sort",
    "[FILE...]",
    *_LETTERS.values(),
    Flag("-k --key", "sort by these fields, as in 2 or 2,2n or 1.3,1.5", "FROM[,TO]"),
    Flag("-t --field-separator", "fields are separated by C, not by blanks", "C"),
    Flag("-u --unique", "print only the first of equal lines"),
    Flag("-s --stable", "keep equal lines in their order"),
    Flag("-o --output", "write to FILE", "FILE"),
    trouble=2,
)
def sort(call: Call) -> None:
    """Sort lines, by their bytes unless told otherwise."""
    arguments = call.arguments
    letters = "".join(letter for letter, flag in _LETTERS.items() if flag.key in arguments)
    separator = arguments.get("field-separator")
    if separator is not None and len(separator) != 1:
        raise UsageError(f"-t takes one character, not '{shorten(separator, 40)}'; a tab is $'\\t'")
    keys = [_key(text, letters, encode(separator or "")) for text in arguments.every("key")]
    if not keys and letters.strip("r"):
        keys = [_key("1", letters, b"")]
    if not keys or not ("stable" in arguments or "unique" in arguments):
        keys.append(_Key(bytes, "r" in letters))
    by_version = "V" in letters + "".join(arguments.every("key"))  # A version's key is 100 times as large as its line.
    lines = _read_lines(call, LARGEST_INPUT // 32 if by_version else LARGEST_INPUT)
    for key in reversed(keys):
        lines.sort(key=key.value, reverse=key.reverse)
    if "unique" in arguments:
        groups = itertools.groupby(lines, lambda line: [key.value(line) for key in keys])
        lines = [next(group) for _, group in groups]
    data = b"\n".join([*lines, b""])
    if (output := arguments.get("output")) is None:
        call.write(data)
    elif output != NULL:
        call.editor.write(call.resolve(output)[0], data)


def _read_lines(call: Call, largest: int) -> list[bytes]:
    lines: list[bytes] = []
    size = 0
    for typed in call.operands or ["-"]:
        content = call.open(typed)
        data = content.read(0, content.size) if (size := size + content.size) <= largest else b""
        if size > largest or len(lines) + data.count(b"\n") > MOST_LINES:
            limit = f"{largest >> 20} MiB or {MOST_LINES:,} lines"
            raise UsageError(f"the input is over the limit of {limit}; narrow it with grep or head first")
        lines += data.removesuffix(b"\n").split(b"\n") if data else []
    return lines


def _key(text: str, inherited: str, separator: bytes) -> _Key:
    found = re.fullmatch(f"{_POSITION}(?:,{_POSITION})?", text)
    if not found or any(number and not int(number) for number in found.group(1, 2, 4)):
        raise UsageError(f"'{shorten(text, 40)}' is not a key; write one as in -k2 or -k2,2n")
    first_letters, last_letters = found[3], found[6] or ""
    if not first_letters + last_letters:
        first_letters = last_letters = inherited
    letters = first_letters + last_letters
    orders = [order for letter, order in _ORDERS.items() if letter in letters]
    if len(orders) > 1 or ("d" in letters and set(letters) & set("ngh")):
        raise UsageError("give only one of -d, -g, -h, -n and -V for a key")
    first_field, first_column = int(found[1]), int(found[2] or 1)
    last_field, last_column = int(found[4] or 0), int(found[5] or 0)

    def value(line: bytes) -> object:
        start = _field(line, first_field, separator, "b" in first_letters)[0] + first_column - 1
        end = len(line)
        if last_field:
            field_start, field_end = _field(line, last_field, separator, "b" in last_letters)
            end = field_start + last_column if last_column else field_end
        part = re.sub(rb"[^ \t0-9A-Za-z]", b"", line[start:end]) if "d" in letters else line[start:end]
        part = part.upper() if "f" in letters else part
        return orders[0](part) if orders else part

    return _Key(value, "r" in letters)


_FIELD = re.compile(rb"[ \t]*[^ \t]*")


def _field(line: bytes, number: int, separator: bytes, skip_blanks: bool) -> tuple[int, int]:
    """Return the start and end of a field. Without a separator, a field includes the blanks before it."""
    if separator:
        fields = line.split(separator, number)
        start = min(sum(map(len, fields[: number - 1])) + len(separator) * (number - 1), len(line))
        end = start + len(fields[number - 1]) if number <= len(fields) else start
    else:
        found = next(itertools.islice(_FIELD.finditer(line), number - 1, None), None)
        start, end = found.span() if found else (len(line), len(line))
    return len(line) - len(line[start:].lstrip(b" \t")) if skip_blanks else start, end


def _number(text: bytes) -> Any:
    found = re.match(_NUMBER, text)
    if found is None or (found[1].isdigit() and len(found[1]) < 100):
        return int(found[1]) if found else 0
    from decimal import Decimal

    return Decimal(found[1].decode())


def _general_number(text: bytes) -> tuple[int, float]:
    found = re.match(rb"(?i)\s*[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf)", text)
    return (1, float(found[0])) if found else (0, 0)


def _size(text: bytes) -> tuple[int, Any]:
    number, found = _number(text), re.match(_NUMBER + rb"([kKMGTPEZY])", text)
    power = b" KMGTPEZY".index(found[2].upper()) if found and number else 0
    return power if number > 0 else -power, number


def _version(text: bytes) -> tuple[object, ...]:
    """Dot files come first, and suffixes such as .tar.gz only break ties."""
    stem, *suffixes = text.split(b".")
    while suffixes and re.fullmatch(rb"[A-Za-z~][A-Za-z0-9~]*", suffixes[-1]):
        suffixes.pop()
    rank = {b"": 0, b".": 1, b"..": 2}.get(text, 3 if text.startswith(b".") else 4)
    return rank, _version_parts(b".".join([stem, *suffixes])), _version_parts(text)


def _version_parts(text: bytes) -> list[tuple[list[int], int, bytes]]:
    """~ comes before the end of the text, and letters before other characters."""

    def weight(byte: int) -> int:
        return -1 if byte == ord("~") else byte if bytes([byte]).isalpha() else byte + 256

    return [
        ([*map(weight, letters), 0], len(digits), digits)
        for letters, digits in re.findall(rb"([^0-9]*)0*([0-9]*)", text or b"0")
    ]


_ORDERS: dict[str, Callable[[bytes], object]] = {"n": _number, "g": _general_number, "h": _size, "V": _version}


@command(
    "uniq",
    "[FILE]",
    Flag("-c --count", "put the count before each line"),
    Flag("-d --repeated", "print only the lines that are repeated"),
    Flag("-u --unique", "print only the lines that are not"),
    Flag("-i --ignore-case", "ignore case"),
    Flag("-f --skip-fields", "ignore the first N fields", "N"),
    Flag("-s --skip-chars", "ignore the first N characters", "N"),
    Flag("-w --check-chars", "compare at most N characters", "N"),
)
def uniq(call: Call) -> None:
    """Print one of each run of equal lines."""
    arguments = call.arguments
    if len(call.operands) > 1:
        raise UsageError("give one file; to keep the output, use > FILE")
    fields, skipped, width = (arguments.number(key) for key in ("skip-fields", "skip-chars", "check-chars"))
    if any(number and number < 0 for number in (fields, skipped, width)):
        raise Invalid("-f, -s and -w cannot be negative")
    ignore_case, counts = "ignore-case" in arguments, "count" in arguments
    singles, repeats = "repeated" not in arguments, "unique" not in arguments

    def compared(line: bytes) -> bytes:
        start = (_field(line, fields, b"", False)[1] if fields else 0) + (skipped or 0)
        return line[start:][:width].upper() if ignore_case else line[start:][:width]

    lines = (line.removesuffix(b"\n") for line in io.BytesIO(call.read((call.operands or ["-"])[0])))
    for _, equal in itertools.groupby(lines, compared):
        line = next(equal)
        count = 1 + sum(1 for _ in equal)  # noqa: B031  (the rest of the same group)
        if singles if count == 1 else repeats:
            call.write(b"%7d %s\n" % (count, line) if counts else line + b"\n")
