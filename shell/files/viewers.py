"""cat, head, tail, wc and echo. A pointer can be large, so it is read a piece at a time."""

import errno
import io
import re
from collections.abc import Callable, Iterator

from dhee.memory.core.routes import Content
from dhee.shell.call import STREAMS, encode
from dhee.shell.command import Call, Flag, command
from dhee.shell.syntax.words import unescaped
from dhee.store.errors import Invalid, PathError, UsageError
from dhee.store.text import shorten

_PIECE = 1024 * 1024


def _pieces(content: Content, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    end = content.size if end is None else min(end, content.size)
    for offset in range(start, end, _PIECE):
        yield content.read(offset, min(_PIECE, end - offset))


def _opened(call: Call) -> Iterator[tuple[str, Content]]:
    """Open each operand. A folder is reported as an error and then treated as an empty file, as GNU's tools do."""
    for typed in call.operands or ["-"]:
        try:
            content = call.open(typed)
        except PathError as error:
            call.fail(error)
            if error.errno != errno.EISDIR:
                continue
            content = Content.of(b"")
        yield typed, content


@command(
    "cat",
    "[FILE...]",
    Flag("-n --number", "number the lines"),
    Flag("-b --number-nonblank", "number the lines that are not empty"),
    Flag("-s --squeeze-blank", "print one empty line for several"),
    Flag("-E --show-ends", "print $ at the end of each line"),
    Flag("-T --show-tabs", "print tabs as ^I"),
    Flag("-v --show-nonprinting", "print other unprintable bytes with ^ and M-"),
    Flag("-A --show-all", "as -vET"),
    Flag("-e", "as -vE"),
    Flag("-t", "as -vT"),
)
def cat(call: Call) -> None:
    """Print files."""
    pieces = (piece for _, content in _opened(call) for piece in _pieces(content))
    for piece in _decorated(call, pieces) if call.arguments.given else pieces:
        call.write(piece)


def _decorated(call: Call, pieces: Iterator[bytes]) -> Iterator[bytes]:
    given = {key for key, _ in call.arguments.given}
    ends, tabs = given & {"show-ends", "show-all", "e"}, given & {"show-tabs", "show-all", "t"}
    unprintable = given & {"show-nonprinting", "show-all", "e", "t"}
    numbers_all = "number" in given and "number-nonblank" not in given
    numbers = numbers_all or "number-nonblank" in given
    number, at_start, after_empty = 0, True, False
    for piece in pieces:
        if unprintable:
            piece = re.sub(rb"[^\t\n -~]", lambda found: _visible(found[0][0]), piece)
        for line in io.BytesIO(piece.replace(b"\t", b"^I") if tabs else piece):
            is_empty = at_start and line == b"\n"
            if is_empty and after_empty and "squeeze-blank" in given:
                continue
            if at_start and (numbers_all or (numbers and not is_empty)):
                number += 1
                yield b"%6d\t" % number
            at_start, after_empty = line.endswith(b"\n"), is_empty
            yield line.replace(b"\r\n", b"^M\n").replace(b"\n", b"$\n") if ends else line


def _visible(byte: int) -> bytes:
    if byte > 127:
        return b"M-" + _visible(byte - 128)
    return b"%c" % byte if 32 <= byte < 127 else b"^%c" % (byte ^ 64)


_HEADINGS = (
    Flag("-q --silent --quiet", "print no file names"),
    Flag("-v --verbose", "print file names, even of one file"),
)


@command(
    "head",
    "[FILE...]",
    Flag("-n -NUM --lines", "the first N lines; with -N, all but the last N", "N"),
    Flag("-c --bytes", "the same in bytes", "N"),
    *_HEADINGS,
)
def head(call: Call) -> None:
    """Print the first 10 lines."""
    in_bytes, sign, count = _amount(call)
    end = _from_end if sign == "-" else _from_start
    _print_parts(call, lambda content: _pieces(content, 0, end(content, count, in_bytes)))


@command(
    "tail",
    "[FILE...]",
    Flag("-n -NUM --lines", "the last N lines; with +N, from line N on", "N"),
    Flag("-c --bytes", "the same in bytes", "N"),
    *_HEADINGS,
    Flag("-f -F --follow", "refused: a command here cannot wait"),
)
def tail(call: Call) -> None:
    """Print the last 10 lines."""
    if "follow" in call.arguments:
        raise UsageError("-f is not supported, since a command here cannot wait; use it on the mount")
    operands = call.operands
    if operands and not call.arguments.given and re.fullmatch(r"\+[0-9]+", operands[0]):
        call.arguments.given.append(("lines", operands.pop(0)))
    in_bytes, sign, count = _amount(call)
    if sign == "+":
        _print_parts(call, lambda content: _pieces(content, _from_start(content, max(count - 1, 0), in_bytes)))
    elif count:
        _print_parts(call, lambda content: _pieces(content, _from_end(content, count, in_bytes)))


def _amount(call: Call) -> tuple[bool, str, int]:
    """Read the value of -n or -c. Returns whether it counts bytes, its sign, and the count."""
    key = call.arguments.last_of("lines", "bytes")
    text = call.arguments.get(key) if key else "10"
    found = re.fullmatch(r"([+-]?)([0-9]{1,19})(?:([kKmMG])(B|iB)?)?", text or "")
    if found is None:
        raise Invalid(f"invalid number of {key}: '{shorten(text or '', 40)}'")
    unit = (1000 if found[4] == "B" else 1024) ** " KMG".index((found[3] or " ").upper())
    return key == "bytes", found[1], int(found[2]) * unit


def _from_start(content: Content, count: int, in_bytes: bool) -> int:
    """Return the offset just after the first `count` lines or bytes."""
    if in_bytes or not count:
        return count
    offset = 0
    for piece in _pieces(content):
        if (lines := piece.count(b"\n")) >= count:
            return offset + len(piece) - len(piece.split(b"\n", count)[-1])
        offset, count = offset + len(piece), count - lines
    return offset


def _from_end(content: Content, count: int, in_bytes: bool) -> int:
    """Return the offset of the last `count` lines or bytes."""
    if in_bytes or not count:
        return max(content.size - count, 0)
    # The last byte ends the last line, whether or not it is a newline.
    for end in range(content.size - 1, 0, -_PIECE):
        start = max(end - _PIECE, 0)
        piece = content.read(start, end - start)
        if (lines := piece.count(b"\n")) >= count:
            return start + len(piece.rsplit(b"\n", count)[0]) + 1
        count -= lines
    return 0


def _print_parts(call: Call, part: Callable[[Content], Iterator[bytes]]) -> None:
    choice, gap = call.arguments.last_of("quiet", "verbose"), ""
    for typed, content in _opened(call):
        if choice == "verbose" or (len(call.operands) > 1 and not choice):
            call.print(f"{gap}==> {'standard input' if typed == '-' else typed} <==")
            gap = "\n"
        for piece in part(content):
            call.write(piece)


_COUNTS = ("lines", "words", "chars", "bytes", "max-line-length")
_UNPRINTABLE = bytes([*range(9), *range(14, 32), *range(127, 256)])


@command(
    "wc",
    "[FILE...]",
    Flag("-l --lines", "count lines"),
    Flag("-w --words", "count words"),
    Flag("-m --chars", "count characters, which are bytes here"),
    Flag("-c --bytes", "count bytes"),
    Flag("-L --max-line-length", "measure the widest line"),
)
def wc(call: Call) -> None:
    """Count lines, words and bytes."""
    keys = [key for key in _COUNTS if key in call.arguments] or ["lines", "words", "bytes"]
    rows: list[tuple[str, list[int]]] = []
    size, width = 0, 1
    for typed, content in _opened(call):
        rows.append((f" {typed}" if call.operands else "", [_count(content, key) for key in keys]))
        if typed in STREAMS or (not content.size and call.existing(typed)[1].is_dir):
            width = 7  # GNU's wc sizes its columns before it reads, and cannot know what these hold.
        else:
            size += content.size
    if len(call.operands) > 1:
        columns = [[counts[column] for _, counts in rows] or [0] for column in range(len(keys))]
        totals = [(max if key == "max-line-length" else sum)(c) for key, c in zip(keys, columns, strict=True)]
        rows.append((" total", totals))
    width = 1 if len(keys) == 1 and len(call.operands) < 2 else max(width, len(str(size)))
    for name, counts in rows:
        call.print(" ".join(f"{count:{width}}" for count in counts) + name)


def _count(content: Content, key: str) -> int:
    if key in ("bytes", "chars"):
        return content.size
    if key == "lines":
        return sum(piece.count(b"\n") for piece in _pieces(content))
    count, column, in_word = 0, 0, False
    for piece in _pieces(content):
        if key == "max-line-length":
            text = b" " * (column % 8) + piece.translate(None, _UNPRINTABLE + b"\v")
            widths = [len(line.expandtabs()) for line in re.split(rb"[\n\r\f]", text)]
            widths[0] += column - column % 8
            count, column = max(count, *widths), widths[-1]
        elif text := piece.translate(None, _UNPRINTABLE):
            count += len(text.split()) - (in_word and not text[:1].isspace())
            in_word = not text[-1:].isspace()
    return count


_ECHO_ESCAPE = rb"(?s)\\(0[0-7]{0,3}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|[abeEfnrtv\\]|c.*)"


@command("echo", "[-neE] [TEXT...]", parsing="none")
def echo(call: Call) -> None:
    r"""Print the arguments. With -n, no newline follows; with -e, \n and its like are read."""
    words, letters = call.operands, ""
    while words and re.fullmatch("-[neE]+", words[0]):
        letters += words.pop(0)
    data = encode(" ".join(words) + ("" if "n" in letters else "\n"))
    call.write(re.sub(_ECHO_ESCAPE, _echoed, data) if letters.rfind("e") > letters.rfind("E") else data)


def _echoed(escape: re.Match[bytes]) -> bytes:
    r"""\c stands for nothing, and its match covers the rest of the text. \E is the same as \e."""
    return b"" if escape[1].startswith(b"c") else encode(unescaped(escape[1].decode().lower()))
