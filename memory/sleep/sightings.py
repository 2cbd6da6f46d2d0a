"""Fail, then fix, within one episode. The next command that succeeds is rarely the fix: it must do the same job."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dhee.memory.commands import anatomy, templates
from dhee.memory.commands.anatomy import EDIT, SETUP, WORK
from dhee.memory.commands.command import Command
from dhee.memory.sleep.traces import SCRATCH, Run
from dhee.memory.text.errors import plain

_WINDOW = 10  # tool calls after the failure


class Fix(NamedTuple):
    way: str  # first, use, in, set or pass
    what: str


class Sighting(NamedTuple):
    error: str
    fix: Fix
    failed: Command
    command: Command
    is_own: bool  # what failed was a script that the agent had written


def find(runs: Sequence[Run]) -> Iterator[Sighting]:
    for number, failed in enumerate(runs):
        if failed.ok is False and failed.error:
            yield from _after(
                failed, [run for run in runs[number + 1 : number + 60] if run.step <= failed.step + _WINDOW]
            )


def _after(failed: Run, later: list[Run]) -> Iterator[Sighting]:
    between: list[Run] = []
    for run in later:
        if run.role == EDIT or not same_job(failed, run):
            between.append(run)
        elif plain(run.error) == plain(failed.error):
            between = [earlier for earlier in between if earlier.role == EDIT]  # What was run so far did not help.
        elif fix := _difference(failed.command, run.command):
            # After an edit, only another program can take the credit.
            earned = fix.way == "use" or not any(earlier.role == EDIT for earlier in between)
            if earned and _shows_its_work(failed, run, fix) and run.literal:
                yield Sighting(failed.error, fix, failed.command, run.command, failed.role == SCRATCH)
                return
        elif run.ok or (run.tested and not failed.tested):
            edited = any(earlier.role == EDIT for earlier in between)
            for step in between:
                if step.ok and step.literal and (step.role == SETUP or (step.role == WORK and not edited)):
                    what = " ".join([anatomy.anatomy(step.command).head, *anatomy.operands(step.command)])
                    yield Sighting(
                        failed.error, Fix("first", what), failed.command, step.command, failed.role == SCRATCH
                    )
            return


def _targets(command: Command) -> set[str]:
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
    same_purpose = anatomy.purpose(one) == anatomy.purpose(other) != ""
    return not anatomy.operands(one) and (len(last_words) == 1 or same_purpose)


def _difference(failed: Command, command: Command) -> Fix | None:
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
    return run.worked and (fix.way != "use" or run.role != SCRATCH or fix.what == run.command.argv[0])
