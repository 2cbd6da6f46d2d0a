"""One command, and how it is read from and written as a line. In a template, `{name}` stands for a slot."""

import re
import shlex
from typing import NamedTuple

SLOT = r"\{([a-z][a-z0-9_]*)\}"


class HostCommand(NamedTuple):
    argv: tuple[str, ...]
    env: tuple[str, ...] = ()  # each is NAME=value
    folder: str = ""  # relative to the project; empty for the project's top folder

    @property
    def line(self) -> str:
        settings = (f"{name}={_quoted(value)}" for name, _, value in (pair.partition("=") for pair in self.env))
        line = " ".join([*settings, *map(_quoted, self.argv)])
        return f"cd {_quoted(self.folder)} && {line}" if self.folder else line

    @property
    def slots(self) -> list[str]:
        return list(dict.fromkeys(re.findall(SLOT, " ".join([self.folder, *self.env, *self.argv]))))


def _quoted(word: str) -> str:
    return word if word and shlex.quote(bare := re.sub(SLOT, "x", word)) == bare else shlex.quote(word)


def is_assignment(word: str) -> bool:
    return bool(re.match(r"[A-Za-z_]\w*=", word))


def from_line(line: str) -> HostCommand:
    """Reads `[cd FOLDER &&] [NAME=value...] PROGRAM [ARGUMENT...]`. Raises ValueError if the line needs a shell."""
    unquoted = re.sub(r"""\\.|'[^']*'|"(?:[^"\\$`]|\\.)*\"""", "Q", line)
    if found := re.search(r"[|&;<>()$`*]|(?<!\S)[~#]", re.sub(r"^cd \S+ && ", "", unquoted)):
        raise ValueError(f"it has `{found[0]}`, which needs a shell")
    words, folder = shlex.split(line), ""
    if words[:1] == ["cd"] and words[2:3] == ["&&"]:
        folder, words = words[1], words[3:]
    env = []
    while words and is_assignment(words[0]):
        env.append(words.pop(0))
    if not words:
        raise ValueError("it names no program")
    return HostCommand(tuple(words), tuple(env), folder)
