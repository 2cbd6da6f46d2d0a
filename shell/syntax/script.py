"""What a command line is parsed into, and the way in."""

import re
from typing import NamedTuple

from dhee.store.errors import UsageError

LONGEST_COMMAND = 1024 * 1024
MOST_STAGES = 64

# One terminal, quotes and all: were its pieces terminals, `a "b" c` could not be told from `a"b"c`.
WORD = (
    r"""(?!#|\\\n)(?:\$'(?:[^'\\]++|\\[\s\S])*+'|[^ \t\n'"\\|&;<>()]|\\[\s\S]?|'[^']*+'"""
    r"""|"(?:[^"\\]++|\\[\s\S])*+")++"""
)


class Redirect(NamedTuple):
    operator: str  # with its descriptor, as in `2>>`; a here-document is `<<`
    target: str  # a word as typed; the text of a here-document


class Stage(NamedTuple):
    words: list[str]  # as typed
    redirects: list[Redirect]


class Pipeline(NamedTuple):
    condition: str  # `&&`, `||`, or `;` for none
    stages: list[Stage]


def parse(line: str) -> list[Pipeline]:
    """The whole line is checked before any of it runs."""
    from dhee.shell.syntax import words

    if len(line) > LONGEST_COMMAND or len(line.encode(errors="replace")) > LONGEST_COMMAND:
        raise UsageError(f"the command is over the limit of {LONGEST_COMMAND >> 20} MiB")
    if "\0" in line:
        raise UsageError("a command cannot hold a NUL character")
    if re.fullmatch(rf"[ \t]*+(?:{WORD}[ \t]*+)++\n?", line):  # Importing lark takes longer than most commands.
        script = [Pipeline(";", [Stage(re.findall(WORD, line), [])])]
    else:
        from dhee.shell.syntax import grammar

        script = grammar.parse(line)
    escaped = []
    for pipeline in script:
        if len(pipeline.stages) > MOST_STAGES:
            raise UsageError(f"the pipeline is over the limit of {MOST_STAGES} stages")
        for stage in pipeline.stages:
            words.refuse_programming(stage.words[0] if stage.words else "")
            for word in (*stage.words, *(r.target for r in stage.redirects if r.operator != "<<")):
                escaped.append(words.escaped(word))
    words.check_braces(escaped)
    return script
