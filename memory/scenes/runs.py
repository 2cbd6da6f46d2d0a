"""The commands of a scene: which of them fail now, what mended the others, and how the tests last went."""

import os
import re
from functools import lru_cache
from typing import NamedTuple

from dhee.memory.scenes import cards
from dhee.memory.scenes.cards import Card
from dhee.memory.text import errors
from dhee.store import times
from dhee.store.events import Event
from dhee.store.text import shorten

_MAY_CHECK = r"(?i)test|spec|jest|mocha|tox|nox|check|lint|build|tsc|mypy|ruff"
# For a command whose exit code is unknown, or was a pipe's.
_SAYS_FAILED = (
    r"(?m)\b[1-9]\d* (?:fail(?:ed|ing)?|errors?)\b|^\W*(?:FAIL(?:ED)?\b|Traceback|npm (?:ERR!|error))|^make.*\*\*\*"
)
_SAYS_PASSED = r"(?m)\b[1-9]\d* pass(?:ed|ing)?\b|^\W*(?:OK|ok|PASS)\b|All checks passed|Success"
_NEVER_RAN = (
    r"(?i)^exit 12[67]|not found|not recognized|unrecognized|unknown (?:command|option)|no module named|missing script"
)
_NARROWS = r"-k|-t|-m|-g|-run|--(?:grep|filter|tests?\w*|lf|last-failed|deselect|ignore)\b.*"
_NOISE = r"""^cd (?:/(?:\\.|\S)*|"/[^"]*"|'/[^']*') && | 2>&1"""
_FAILING = r"`(.+)` \((?:exit -?\d+|failed)\)(.*)"
_MOST = 5


class _Run(NamedTuple):
    """A command line, by the one command in it that does the work."""

    runner: str
    targets: frozenset[str]
    purpose: str  # test, lint, build and so on, if it is a check
    is_narrowed: bool  # by a flag, to some of its targets' tests
    only_looks: bool
    hides_exit: bool

    def covers(self, other: "_Run") -> bool:
        """Whether this run's success shows that the other would succeed too."""
        if self.runner != other.runner or self.is_narrowed:
            return False
        if not self.purpose:
            return self.targets == other.targets
        held = (any(re.match(rf"{re.escape(own)}($|/|::)", target) for own in self.targets) for target in other.targets)
        return not self.targets or (bool(other.targets) and all(held))


@lru_cache
def _run(line: str) -> _Run:
    from dhee.memory.commands import anatomy, parser  # These load tree-sitter, which most turns can do without.

    parts = [part for part in parser.split(line) if not part.filters]
    working = [part for part in parts if anatomy.role(part.command) != anatomy.VIEW]
    main = next((part for part in reversed(working) if anatomy.purpose(part.command)), None) or next(
        reversed(working or parts), None
    )
    if main is None:
        return _Run(line, frozenset(), "", False, True, False)
    command = main.command
    runner = re.sub(
        r"^(?:python -m |npx |(?:uv|poetry|pipenv|bundle|pnpm) (?:run|exec) )|(?<=npm )run |:fix$",
        "",
        anatomy.anatomy(command).head,
    )
    purpose = anatomy.purpose(command)
    named = (word for word in anatomy.operands(command) if not purpose or re.search(r"[/.:]|test|spec", word))
    targets = {os.path.normpath(os.path.join(command.folder, word)).removesuffix("/...") for word in named}
    flags = command.argv[anatomy.anatomy(command).length :]
    is_narrowed = any(re.fullmatch(_NARROWS, word) for word in flags)
    return _Run(
        runner,
        frozenset((targets or {command.folder}) - {"", ".", "..."}),
        purpose,
        is_narrowed,
        not working,
        main.hidden,
    )


def follow(card: Card, call: Event, at: float, changed: list[str]) -> None:
    """Note one shell command. `changed` are the files that were last changed before it."""
    line = shorten(re.sub(_NOISE, "", call.text.strip().partition("\n")[0]), 160)
    failing = {found[1]: item for item in card.items(cards.FAILING) if (found := re.fullmatch(_FAILING, item))}
    may_mend = any(word in line for earlier in failing for word in earlier.split()[:3])
    if not (call.exit or may_mend or re.search(_MAY_CHECK, line)):
        return
    run = _run(call.text[:2000])
    failed, is_known = bool(call.exit), True
    if not failed and (call.exit is None or run.hides_exit):
        failed = not run.only_looks and bool(re.search(_SAYS_FAILED, call.output))
        is_known = failed or bool(re.search(_SAYS_PASSED, call.output))
    if failed and run.only_looks and not (line.startswith("git ") and call.exit != 1):
        return  # For grep, diff and test, failing is an answer.
    how = (f"exit {call.exit}" if call.exit else "failed") if failed else "passed"
    if run.purpose == "test":
        card.put(cards.TESTED, [f"`{line}` {'failed' if failed else 'passed'}, {times.iso(at)}"] if is_known else [])
    # After a run whose result does not show, it is no longer known that the command failed when last run.
    settled = [
        earlier for earlier in failing if earlier == line or _is_settled(failing[earlier], _run(earlier), run, failed)
    ]
    left = [item for item in card.items(cards.FAILING, only_ours=True) if item not in map(failing.get, settled)]
    if failed:
        cause = (_failed_line(call.output) if run.purpose == "test" else "") or errors.cause(
            call.output, is_failure=True
        )
        left.append(f"`{line}` ({how})" + (f": {cause}" if cause else ""))
        if run.purpose and not settled:
            card.log(at, "failed", left[-1])
    elif settled and run.purpose and is_known:
        after = f" after changes to {', '.join(changed[-3:])}" if changed else ""
        card.log(at, "mended", f"`{line}` passed{after}")
    card.put(cards.FAILING, left[-_MOST:])


def _is_settled(item: str, earlier: _Run, run: _Run, failed: bool) -> bool:
    """A check that could not even start is settled by another way of running it."""
    never_ran = run.purpose and earlier.purpose == run.purpose and re.search(_NEVER_RAN, item.partition("` (")[2])
    return run.covers(earlier) or bool(never_ran and not failed)


def _failed_line(output: str) -> str:
    lines = [
        line.strip(" =") for line in output.splitlines() if re.search(_SAYS_FAILED, line) and "Traceback" not in line
    ]
    return shorten(lines[0], 140) if lines else ""


def drop_slips(card: Card) -> None:
    """A failed command that checks nothing no longer stands in the way once the agent has run something else."""
    failing = card.items(cards.FAILING, only_ours=True)
    slips = [
        item for item in failing if not (re.search(_MAY_CHECK, item) and _run(item[1:].partition("` (")[0]).purpose)
    ]
    if slips:
        card.put(cards.FAILING, (item for item in failing if item not in slips))
        card.add(cards.TRIED, (item for item in slips if "): " in item and len(item) < 200), 6)
