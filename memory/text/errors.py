"""Errors in a tool's output: which line names the cause, and whether a known one is there.

A hook imports this after every failure, so no pattern is compiled before it is needed.
"""

import re
from collections.abc import Iterable

from dhee.store.text import ends

_SHORTEST = 8  # characters; a shorter trigger would fire on anything
_LONGEST = 160
_LOOKED_AT = 8000  # characters of an output, half at each end
_READERS = ("cat", "grep", "rg", "sed", "head", "tail", "less", "nl", "git", "dhee")
_COLOUR = r"\x1b\[[0-9;?]*[A-Za-z]"
_FOLDERS = r"(?<![\w.:/])/(?:[\w.@+-]+/)+"
# Who says it, and where: it differs from run to run.
_SPEAKER = (
    r"(?:E {1,8}|# (?=\w*Error\b)|\S+:\(\.\w+\+0x\w+\): "
    r"|(?:\S*/)?(?:ba|z|da)?sh(?:: -c)?: (?:line )?(?:\d+: )?|(?:npm|yarn|pnpm) (?:ERR!|error) "
    r"|/\S+?: (?=[A-Z])|make(?:\[\d+\])?: (?:\*\*\* )?|\S+\.\w+:\d+(?::\d+)?:? (?=(?:fatal )?error))+"
)
_CAUSE = (
    r"(?i)not found|no such|no module|no rule|no matching|cannot|can't|could not|couldn't|unable to|missing|denied"
    r"|refused|not installed|not set|not recognized|unrecognized|unknown|unsupported|undefined|does not exist"
    r"|requires? [a-z]|is required|out of memory|already in use|timed out|may not be used"
    r"|\bno (?:\w+ ){1,3}(?:found|specified)|does not contain|must be|exclude"
)
_NAMED = r"^\W*(?:[\w.]+: )?[\w.]*(?:Error|Exception)\b[^:]{0,40}: \S|(?i:^\W*(?:[\w./-]+: )?(?:error|fatal)\b.{8})"
# What a tool says of any failure, and source code that a traceback quotes.
_TRAILER = (
    r"(?i)complete log|^(?:error:? )?(?:code|errno|path|command|signal) \S|\] error \d|could not compile|aborting due"
    r"|test failed|to rerun|command failed|exit(?:ed with)? (?:code|status)|for more info|lifecycle|^warn|warning:"
    r"|^(?:raise|throw|assert|return|except|if|at|File|#|>)\s|^(?:FAIL|FAILED|ERROR):? \S+(?: \(| - |$)"
    r"|AssertionError|^code: "
)


def cause(output: str, *, is_failure: bool = False) -> str:
    """The last line that says what went wrong, without what differs between runs. Of a failure, also its only line."""
    lines = (line.strip() for line in re.sub(_COLOUR, "", ends(output, _LOOKED_AT)).splitlines())
    said = [line[found.end() :] if (found := re.match(_SPEAKER, line)) else line for line in lines if len(line) < 600]
    own = [line for line in said if line and not re.search(_TRAILER, line)]
    named = [line for line in own if re.search(_NAMED, line) or re.search(_CAUSE, line)]
    line = (named or own * (is_failure and len(own) == 1) or [""])[-1]
    line = " ".join(re.sub(_FOLDERS, "", line).split())
    line = line if len(line) <= _LONGEST else line[:_LONGEST].rpartition(" ")[0]
    return line if as_triggers([line]) else ""


def may_have_failed(command: str, exit_code: int | None) -> bool:
    """A pipe hides an exit code, and some hosts tell none. But an error in a file that is being read is no failure."""
    if exit_code:
        return True
    is_hidden = exit_code is None or "|" in command
    return is_hidden and command.lstrip().partition(" ")[0] not in _READERS


def plain(text: str) -> str:
    """The form in which errors are compared: lower-case words, with no numbers and no absolute folders."""
    text = re.sub(_FOLDERS, "", re.sub(_COLOUR, "", text).lower())
    return " ".join(re.findall(r"\w+(?:[-.:]\w+)*", re.sub(r"\b0x[0-9a-f]+|(?<![a-z])\d+", "0", text)))


def as_triggers(errors: Iterable[str]) -> list[str]:
    return [key for key in map(plain, errors) if len(key.encode()) >= _SHORTEST]


def known(output: str, triggers: Iterable[tuple[int, str]]) -> list[int]:
    """The learnings whose trigger stands in `output`."""
    text = f" {plain(ends(output, _LOOKED_AT))} "
    return list(dict.fromkeys(learning for learning, trigger in triggers if f" {trigger} " in text))
