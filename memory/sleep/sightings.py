"""Fail, then fix, within one episode. The next command that succeeds is rarely the fix: it must do the same job."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dhee.memory.commands import anatomy, templates
from dhee.memory.commands.anatomy import EDIT, SETUP, WORK
from dhee.memory.commands.command import HostCommand
from dhee.memory.sleep.traces import SCRATCH, Run
from dhee.memory.text.errors import plain

_WINDOW = 10  # tool calls after the failure
_ABSENT = (
    r"(?i)not found|no (?:module|rule|such)|missing|unknown|not (?:installed|recognized)|cannot (?:find|load)|denied"
)


class Fix(NamedTuple):
    way: str  # first, use, in, set or pass
    what: str


class Sighting(NamedTuple):
    error: str
    fix: Fix
    failed: HostCommand
    command: HostCommand
    is_own: bool  # what failed was a script that the agent had written


def find(runs: Sequence[Run]) -> Iterator[Sighting]:
    for number, failed in enumerate(runs):
        if failed.ok is False and failed.error:
            later = [run for run in runs[number + 1 : number + 60] if run.step <= failed.step + _WINDOW]
            ran_too = {run.command for run in runs[max(0, number - 10) : number] if run.step == failed.step}
            yield from (found for found in _after(failed, later) if found.command not in ran_too)


def _after(failed: Run, later: list[Run]) -> Iterator[Sighting]:
    between: list[Run] = []
    edited = False
    for run in later:
        if run.role == EDIT:
            edited = True
        elif not same_job(failed, run):
            between.append(run)
        elif plain(run.error) == plain(failed.error):
            between = []  # What was run so far did not help.
        elif fix := _difference(failed.command, run.command):
            if run.literal and _explains(failed, run, fix, edited) and _shows_its_work(failed, run, fix):
                yield Sighting(failed.error, fix, failed.command, run.command, failed.role == SCRATCH)
                return
            between.append(run)
        elif run.ok or (run.tested and not failed.tested):
            for step in (step for step in between if _prepares(failed, step, edited)):
                what = " ".join([anatomy.anatomy(step.command).head, *anatomy.operands(step.command)])
                yield Sighting(failed.error, Fix("first", what), failed.command, step.command, failed.role == SCRATCH)
            return


def _is_named(words: Iterable[str], error: str) -> bool:
    parts = {part for word in words for part in plain(word.replace("/", " ")).split()}
    return bool(parts & set(plain(error).split()))


def _prepares(failed: Run, step: Run, edited: bool) -> bool:
    """After an edit, only a step that supplies what the error missed can take the credit. A check supplies nothing."""
    if not (step.ok and step.literal) or anatomy.purpose(step.command) in ("test", "lint", "format", "types"):
        return False
    if step.role != SETUP or not edited:
        return step.role in (SETUP, WORK) and not edited
    is_install = " " in anatomy.anatomy(step.command).head
    return _is_named(anatomy.operands(step.command), failed.error) or (
        is_install and bool(re.search(_ABSENT, failed.error))
    )


def _explains(failed: Run, run: Run, fix: Fix, edited: bool) -> bool:
    """Whether the change can be why it works. Another program mends only an error about how the first was called."""
    if fix.way != "use":
        return not edited and templates.telling_flags(failed.command) <= templates.telling_flags(run.command)
    before, after = anatomy.anatomy(failed.command), anatomy.anatomy(run.command)
    if re.search(_ABSENT, failed.error) and _is_named(failed.command.argv[: before.length], failed.error):
        return True
    return not edited and (before.head.split()[-1] == after.head.split()[-1] or run.tested)


def _targets(command: HostCommand) -> set[str]:
    script = anatomy.anatomy(command).script
    named = [word.partition("::")[0] for word in anatomy.operands(command) if not word.isdecimal()]
    return {os.path.basename(word.rstrip("/")) for word in (*named, script)} - {"", ".", "..."}


def same_job(failed: Run, run: Run) -> bool:
    """Both work on the same file or name; or the first named none, and both are for the same thing."""
    one, other = failed.command, run.command
    if (failed.role == SETUP) != (run.role == SETUP):
        return False
    if _targets(one) & _targets(other):
        return True
    last_words = {anatomy.anatomy(command).head.split()[-1] for command in (one, other)}
    same_purpose = anatomy.purpose(one) == ("test" if run.tested else anatomy.purpose(other)) != ""
    return _targets(one) <= {os.path.basename(anatomy.anatomy(one).script)} and (len(last_words) == 1 or same_purpose)


def _difference(failed: HostCommand, command: HostCommand) -> Fix | None:
    before, after = anatomy.anatomy(failed), anatomy.anatomy(command)
    same_script = bool(before.script) and os.path.basename(before.script) == os.path.basename(after.script)
    if before.head != after.head and not same_script:
        return Fix("use", after.head)
    if failed.folder != command.folder:
        return Fix("in", command.folder)
    if added := set(command.env) - set(failed.env):
        return Fix("set", " ".join(sorted(added)))
    if added := templates.telling_flags(command) - templates.telling_flags(failed):
        return Fix("pass", " ".join(sorted(added)))
    respelt = os.path.normpath(failed.argv[0]) != os.path.normpath(command.argv[0])
    return Fix("use", command.argv[0]) if respelt and not command.argv[0].startswith("/tmp/") else None


def _shows_its_work(failed: Run, run: Run, fix: Fix) -> bool:
    if failed.tested:  # Tests ran and failed. To run fewer of them, or others, is no fix.
        return bool(run.ok and run.tested) and fix.way != "use" and _targets(failed.command) == _targets(run.command)
    after = anatomy.anatomy(run.command)
    ran_the_target = os.path.basename(after.script) in _targets(failed.command) - {
        os.path.basename(anatomy.anatomy(failed.command).script)
    }
    if anatomy.purpose(failed.command) == "test" and (ran_the_target or anatomy.purpose(run.command) != "test"):
        return run.tested
    if fix.way != "use" and not (after.script or after.interpreted) and anatomy.purpose(failed.command) != "test":
        return bool(run.ok)  # The same tool that complained has nothing to say now, as compilers do.
    return run.worked and (fix.way != "use" or run.role != SCRATCH or fix.what == run.command.argv[0])
