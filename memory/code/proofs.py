"""Whether the tests have been run on the files as they are now. What an agent says of that counts for nothing."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from dhee.memory.code import work_states
from dhee.memory.commands import checks
from dhee.memory.core import Memory
from dhee.memory.text import capture
from dhee.store import test_runs, times
from dhee.store.errors import Locked
from dhee.store.test_runs import TestRun
from dhee.store.text import shorten, valid

NEVER_RUN = "never run"
_RAN_NOTHING = (
    r"(?im)^\W*(?:no tests? (?:ran|found|to run|files found)|\d+ deselected in )"
    r"|\A(?:\?.*\[no test files\]\s*|ok.*\[no tests to run\]\s*)+\Z"
)


def summary_of(output: str, *, has_failed: bool) -> str:
    """Such as "42 passed". Empty if no test ran."""
    counts = checks.tally(output)
    told = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
    if not (counts.get("passed") or counts.get("failed")) and re.search(_RAN_NOTHING, output):
        return ""
    if has_failed:
        return told if counts.get("failed") else "it ended with an error"
    return "" if counts and not counts.get("passed") else told or "it passed"


def record(memory: Memory, state: str, command: str, summary: str, *, passed: bool) -> None:
    with memory.db.transaction(durable=False):
        project = memory.own_project()
        assert project and memory.checkout and memory.checkout.root
        root = valid(memory.checkout.root)
        run = TestRun(project.id, root, state, memory.clock(), capture.clean(command)[:2000], passed, summary)
        test_runs.add(memory.db, run)


def note_command(memory: Memory, line: str, exit_code: int | None, output: str) -> None:
    """Record a command that an agent has just run, if it ran tests and shows how they went."""
    moved = re.match(r"""cd (?:"([^"]+)"|'([^']+)'|((?:\\.|\S)+)) && """, line)
    place = os.path.expanduser("".join(moved.groups("")).replace("\\", "")) if moved else ""
    folder, line = os.path.realpath(os.path.join(memory.caller.folder, place)), line[moved.end() if moved else 0 :]
    tests = [pair for pair in checks.outcomes(line[:2000], exit_code, output) if pair[0].purpose == "test"]
    if not tests:
        return
    (run, has_failed), checkout = tests[-1], memory.outside.locate(folder)
    if run.only_looks or run.edits_after or not output.strip():
        return
    if has_failed is None or exit_code in (126, 127) or not (checkout and checkout.root and checkout.captures):
        return
    if (summary := summary_of(output, has_failed=has_failed)) and (state := state_of(memory, checkout.root)):
        below = os.path.relpath(os.path.join(folder, run.command.folder if run.command else ""), checkout.root)
        command = run.command._replace(folder="" if below == "." else below).line if run.command else line
        with suppress(Locked):
            record(memory.standing_in(checkout), state, command, summary, passed=not has_failed)


def state_of(memory: Memory, root: str, dirty: list[str] | None = None) -> str:
    """Empty if git does not answer in time."""
    files = work_states.contents(work_states.git_in(memory, root), root, dirty)
    return "" if files is None else work_states.name_of(files)


class Record(NamedTuple):
    """A work tree's runs, oldest first, and the state of its files."""

    runs: list[TestRun]
    state: str


def record_of(memory: Memory, root: str, dirty: list[str] | None = None) -> Record:
    runs = test_runs.in_work_tree(memory.db, valid(root))
    return Record(runs, state_of(memory, root, dirty) if runs else "")


def verdict(known: Record, since: float, earlier: str) -> str:
    """What is known of the tests of work that began at `since`. `earlier` is the last verdict, from any machine."""
    runs, have_run = known.runs, earlier not in ("", NEVER_RUN)
    if runs and not known.state:
        return ""
    current = [run for run in runs if run.state == known.state]
    if not current:
        if runs and (have_run or runs[-1].at >= since):
            return f"changed since they last ran, which gave: {_told(runs[-1])}"
        return "not run in this work tree" if have_run else NEVER_RUN
    failed = [run for number, run in enumerate(current) if not (run.passed or _is_mended(run, current[number:]))]
    return f"failed: {_told(failed[-1])}" if failed else f"verified: {_told(_widest(current))}"


def _is_mended(failed: TestRun, later: list[TestRun]) -> bool:
    """On the same files: it was flaky, or could not start the first time."""
    return any(
        run.passed
        and (
            run.command == failed.command
            or "failed" not in failed.summary
            or checks.read(run.command).covers(checks.read(failed.command))
        )
        for run in later
    )


def _widest(runs: list[TestRun]) -> TestRun:
    passing = [run for run in reversed(runs) if run.passed]
    return max(passing, key=lambda run: checks.tally(run.summary).get("passed", 0))


def _told(run: TestRun) -> str:
    return f"{run.summary} (`{shorten(run.command, 120)}`, {times.iso(run.at)})"
