"""Parses a command line into pipelines, and checks it against the limits."""

import re
from typing import NamedTuple

from dhee.shell.syntax import words
from dhee.shell.syntax.words import WORD
from dhee.store.errors import UsageError

LONGEST_COMMAND = 1024 * 1024
MOST_STAGES = 64


class Redirect(NamedTuple):
    operator: str  # with its descriptor, as in `2>>`; a here-document is `<<`
    target: str  # a word as typed, or the text of a here-document


class Stage(NamedTuple):
    words: list[str]  # as typed
    redirects: list[Redirect]


class Pipeline(NamedTuple):
    condition: str  # the operator before it: `&&`, `||`, or `;` if it always runs
    stages: list[Stage]


def parse(line: str) -> list[Pipeline]:
    """The whole line is checked before any of it runs."""
    if len(line) > LONGEST_COMMAND or len(line.encode(errors="replace")) > LONGEST_COMMAND:
        raise UsageError(f"the command is over the limit of {LONGEST_COMMAND >> 20} MiB")
    if "\0" in line:
        raise UsageError("a command cannot hold a NUL character")
    script = _pipelines(line)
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


def _pipelines(line: str) -> list[Pipeline]:
    # Importing lark takes longer than most commands, so a line of plain words is split without it.
    if re.fullmatch(rf"[ \t]*+(?:{WORD}[ \t]*+)++\n?", line):
        return [Pipeline(";", [Stage(re.findall(WORD, line), [])])]
    from dhee.shell.syntax import grammar

    script: list[Pipeline] = []
    for operator, typed, redirects in grammar.commands(line):
        if operator == "|&":
            script[-1].stages[-1].redirects.append(Redirect("2>&", "1"))
        elif operator != "|":
            script.append(Pipeline(operator, []))
        script[-1].stages.append(Stage(typed, [Redirect(*redirect) for redirect in redirects]))
    return script
