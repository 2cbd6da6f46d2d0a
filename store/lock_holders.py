"""Which process holds a lock on a file, in words for someone who is waiting for it."""

import os
import re
from contextlib import suppress


def describe(path: str, byte: int = 0) -> str:
    """The kernel's table is read, because opening and closing the file would drop this process's own locks on it."""
    with suppress(OSError), open("/proc/locks", encoding="ascii") as table:
        held = rf"(?m)^\d+: \w+ +\w+ +WRITE +([1-9]\d*) \w+:\w+:{os.stat(path).st_ino} (\d+) (\w+)$"
        for process, first, last in re.findall(held, table.read()):
            if int(first) <= byte and (last == "EOF" or byte <= int(last)):
                return _process(process)
    return "another process"


def _process(number: str) -> str:
    with open(f"/proc/{number}/cmdline", "rb") as file:
        words = os.fsdecode(file.read()).split("\0")
    with open(f"/proc/{number}/stat", "rb") as file:
        is_suspended = file.read().rpartition(b") ")[2].startswith(b"T")
    program, *rest = words[1:] if words[1:] and os.path.basename(words[1]).startswith("dhee") else words
    # Only the words that name a command are shown. The others may be someone's text.
    named = re.match(r" -P -m dhee\S*|(?: [a-z][a-z-]{1,11}(?!\S)){0,2}", "".join(f" {word}" for word in rest))
    command = f"{os.path.basename(program)}{named[0] if named else ''}"
    advice = f", which is suspended (`fg` or `kill -CONT {number}` resumes it)" if is_suspended else ""
    return f"process {number} ({command}){advice}"
