"""An episode, boiled down to what can be learnt from: the commands that did something, and how each went."""

import json
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from dhee.memory.commands import anatomy, parser
from dhee.memory.commands.anatomy import EDIT, SETUP, VIEW, WORK
from dhee.memory.commands.command import HostCommand
from dhee.memory.text import errors, secrets, tools
from dhee.store.events import Event

READER = 1  # Raise it when a trace would come out otherwise, and every episode is read again.
SCRATCH = "scratch"  # a role: it runs a script, or in a folder, that the agent made in this episode
_MOST_RUNS = 600
_TESTS_RAN = (
    r"(?<!Found )(?<!running )\b[1-9]\d* (?:tests?|specs?|examples?|passed|passing|failing|assertions)\b(?!\()"
    r"|\b[1-9]\d* failed\b(?![^\n]*total)|Tests run: [1-9]|(?m:^(?:ok|--- FAIL:) +\S+\s|^\W+ pass [1-9])"
)
_NONE_PASSED = r"\b0 (?:passed|passing)|\bpass 0\b|= \d+ failed in |Tests: +\d+ failed, \d+ total"


class Run(NamedTuple):
    step: int  # which of the episode's tool calls
    role: str  # edit, setup, work or scratch
    command: HostCommand  # of an edit, only the file
    ok: bool | None  # None if that is not known
    error: str = ""
    printed: bool = False
    tested: bool = False  # it counted the tests that it ran
    literal: bool = True
    none_passed: bool = False

    @property
    def worked(self) -> bool:
        """Exit 0 is no proof: a test file with no runner passes in silence. And a runner that finds a fault works."""
        return (self.tested and not self.none_passed) or bool(self.ok and (self.printed or self.role == SETUP))


class Turn(NamedTuple):
    """What the user said after the agent had begun."""

    step: int  # the tool calls before it
    text: str
    interrupted: bool
    answers: bool  # the agent had just asked something


class Trace(NamedTuple):
    task: str
    runs: list[Run]
    turns: list[Turn]

    def dumps(self) -> str:
        return json.dumps(self, separators=(",", ":"))


def loads(text: str) -> Trace:
    task, runs, turns = json.loads(text)
    commands = (HostCommand(tuple(argv), tuple(env), folder) for _, _, (argv, env, folder), *_ in runs)
    whole = [Run._make([*run[:2], command, *run[3:]]) for run, command in zip(runs, commands, strict=True)]
    return Trace(task, whole, list(map(Turn._make, turns)))


def read(events: Sequence[Event], task: str | None) -> Trace:
    runs: list[Run] = []
    turns: list[Turn] = []
    written: set[str] = set()
    step, previous = 0, None
    for event in events:
        if event.tool:
            step += 1
            if tools.is_shell(event.tool):
                runs += _runs(step, event, written)
            elif tools.is_edit(event.tool):
                file = event.text.partition("\n")[0][:200]
                runs.append(Run(step, EDIT, HostCommand((file,)), not event.exit))
                written.update([os.path.basename(file)] if file and re.search("(?i)write|create", event.tool) else [])
        elif event.role == "user" and previous and len(event.text) <= 1000:
            stopped = r"(?i)doesn't want to proceed|(?:rejected|denied|aborted|interrupted|cancell?ed) by (?:the )?user"
            interrupted = bool(previous.tool and re.search(stopped, previous.output[:400]))
            turns.append(Turn(step, event.text.strip(), interrupted, previous.text.rstrip().endswith("?")))
        if event.tool or event.role == "assistant":
            previous = event
    asked = next((event.text for event in events if event.role == "user"), "")
    return Trace((task or asked)[:300], runs[-_MOST_RUNS:], turns)


def _runs(step: int, event: Event, written: set[str]) -> list[Run]:
    simple = parser.split(event.text)
    found = [pair for part in simple for pair in _roles(part, written)]
    doers = [part for role, part in found if role != EDIT]
    others_print = any(anatomy.role(p.command) == VIEW and not p.filters and not p.writes for p in simple)
    ok, error = _outcome(event, doers, others_print) if doers else (None, "")
    blamed = _blamed(doers, event.output) if ok is False else doers[-1] if doers else None
    runs = []
    for role, part in found:
        literal = part.literal and not part.filters and secrets.MASK not in part.command.line
        if role == EDIT:
            runs.append(Run(step, EDIT, part.command, None))
        elif part is blamed:
            printed = bool(event.output.strip()) and not others_print
            tested = role != SETUP and bool(re.search(_TESTS_RAN, event.output))
            none_passed = not ok and bool(re.search(_NONE_PASSED, event.output))
            runs.append(Run(step, role, part.command, ok, error, printed, tested, literal, none_passed))
            if ok is False:
                break
        else:
            runs.append(Run(step, role, part.command, True if ok or role == SETUP else None, literal=literal))
    return runs


def _roles(part: parser.Simple, written: set[str]) -> list[tuple[str, parser.Simple]]:
    """Nothing for one that only looks, and an edit for each file that it changes. Adds what it makes to `written`."""
    command = part.command
    role, (_, length, script, interpreted) = anatomy.role(command), anatomy.anatomy(command)
    if command.argv[0] == "mkdir":
        written.update(set(anatomy.operands(command)) - {"build", ""})
    if role == WORK and interpreted and not script and length == 1:
        role = EDIT  # Code given inline may do anything.
    if role in (VIEW, EDIT):
        written.update(filter(None, map(os.path.basename, part.writes)))
        in_place = (
            [(command.argv[-1] if command.argv[0] in ("sed", "perl") and part.literal else "")] if role == EDIT else []
        )
        return [(EDIT, parser.Simple(HostCommand((file,)), True, False)) for file in part.writes or in_place]
    is_own = written & {os.path.basename(script), command.folder.partition("/")[0]} or script.startswith("/tmp/")
    return [(SCRATCH if role == WORK and is_own else role, part)]


def _outcome(event: Event, doers: list[parser.Simple], others_print: bool) -> tuple[bool | None, str]:
    """Whether the line succeeded, and its error."""
    if event.exit is not None and not any(part.hidden for part in doers):
        error = errors.cause(event.output, is_failure=not others_print) if event.exit else ""
        return None if event.exit and others_print and not error else not event.exit, error
    if others_print or not event.output.strip():
        return None, ""
    # A pipe hides the exit code, and some hosts never tell it. The last lines must do.
    error = errors.cause("\n".join(event.output.splitlines()[-12:]))
    return not error and not re.search(r"[1-9]\d* fail|\bFAILED\b", event.output[-1000:]), error


def _blamed(doers: list[parser.Simple], output: str) -> parser.Simple:
    """Of the commands on a line that failed: the last that the output names, or else the last."""
    words = set(re.findall(r"[\w.:-]*\w", output))
    named = [part for part in doers if os.path.basename(anatomy.anatomy(part.command).head.split()[-1]) in words]
    return (named or doers)[-1]
