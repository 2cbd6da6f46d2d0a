"""Pairs each message of a log with the line that says where it is, for tools that print the two apart."""

import re
from collections.abc import Sequence

from dhee.router.digests.lines import Line

EXCEPTION = r"(?:E +|Uncaught )?(?:[\w.]*(?:Error|Exception)\b(?::|$)|[a-z_]+(?:\.\w+)*\.[A-Z][a-z]+[A-Z]\w+: )"
_LIBRARY = r"site-packages/|/lib/python\d|<frozen |node_modules/|node:internal|/rustc/|/src/(?:testing|runtime)/"
_FRAME_ABOVE = re.compile(r'File ".*", line \d|(?:\S+\.py|<frozen \S+>):\d+: in ')
_FRAME_BELOW = re.compile(r"(?:at|❯) .*:\d+:\d+\)?$|\S+\.go:\d+ \+0x|\S+\.py:\d+: \w+$")
_MESSAGE = re.compile(r"E   +\w|● |panic: |\w*Error: ")
_FARTHEST = 40  # lines from a message down to its place


def is_in_a_library(lines: Sequence[Line], index: int) -> bool:
    """Whether the line is a stack frame in an installed library, or the source that Python prints below one."""
    text = lines[index].text.lstrip()
    if _FRAME_ABOVE.match(text) or _FRAME_BELOW.match(text):
        return bool(re.search(_LIBRARY, text))
    above = lines[index - 1].text.lstrip() if index and lines[index].text.startswith("    ") else ""
    return bool(_FRAME_ABOVE.match(above) and re.search(_LIBRARY, above) and not re.match(EXCEPTION, text))


def places(lines: Sequence[Line]) -> dict[int, int]:
    """Map the index of each message to that of its place, which is the nearest frame outside a library."""
    needs = {}
    frame = file = message = None
    for index, line in enumerate(lines):
        text = line.text.lstrip()
        if text.startswith("--> ") and index:
            needs[index], needs[index - 1] = index - 1, index
        elif re.match(r"thread .* panicked at \S+:$", text) and index + 1 < len(lines):
            needs[index], needs[index + 1] = index + 1, index
        elif _FRAME_ABOVE.match(text):
            frame, message = index, None
        elif frame is not None and re.match(rf"{EXCEPTION}|E   ", text):
            if index - frame < 5 and not (text.startswith("E ") and re.search(_LIBRARY, lines[frame].text)):
                needs[index] = frame
            frame = None
        elif _MESSAGE.match(text):
            if message is None or text.startswith("● ") or index - message > _FARTHEST:
                message = index
        elif message is not None and _FRAME_BELOW.match(text) and not re.search(_LIBRARY, text):
            if index - message <= _FARTHEST:
                needs[message] = index
            message = None
        elif text.startswith(("FAIL", "____")):
            message = None
        elif re.fullmatch(r"\S*/\S+\.\w+", line.text):
            file = index
        elif file is not None and re.match(r"\d+:\d+ +(?:error|warning) ", text):
            needs[index] = file
    return needs
