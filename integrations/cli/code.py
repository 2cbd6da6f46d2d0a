"""dhee code index, and dhee verify."""

import os
import shlex
import shutil
from typing import TypedDict

from dhee.integrations.cli.router import caught_signals, seconds
from dhee.integrations.daemon import client
from dhee.memory.code import changes, indexing, proofs, runners, work_states
from dhee.memory.code.checkouts import Repository
from dhee.memory.code.impact import Impact
from dhee.memory.code.runners import Plan
from dhee.memory.commands import checks
from dhee.memory.commands.command import HostCommand, is_assignment
from dhee.memory.scenes import upkeep
from dhee.router import outputs, process
from dhee.router.spool import Spool
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store import test_runs
from dhee.store.errors import Invalid
from dhee.store.text import one_line, plural, valid

_TESTS, _MOST_TESTS = 5, 30  # files: those that `impact` lists, and then more that use a changed symbol


@command("code index", "", JSON)
def index(call: Call) -> None:
    """Bring the index of this checkout's code and history up to date, and return when it is."""
    repository = Repository(call.memory)
    progress = indexing.build(repository, call.warn)
    for notice in indexing.notices(progress):
        call.warn(notice)
    files, commits = len(repository.files), repository.index.count_commits()
    left_out = len(repository.every_file) - files + progress.beyond_limit
    repository.index.close()
    told = {"files": files, "read": progress.read, "left_out": left_out, "commits": commits}
    call.report(told, f"{plural(files, 'file')} ({progress.read:,} read now), {plural(commits, 'commit')}")


class Proof(TypedDict):
    verified: bool
    result: str  # as a scene's card says it
    state: str  # names the contents of all the work tree's files
    head: str | None
    files_changed: list[str]
    command: str
    tests_run: list[str] | None  # None if the command chose them itself
    tests_left_out: list[str] | None
    exit_code: int
    counts: dict[str, int]
    digest: str
    pointers: list[str]


@command(
    "verify",
    "-- [COMMAND...]",
    Flag("--all", "run every test"),
    Flag("--timeout", "end them after this long", "SECONDS"),
    JSON,
    parsing="stop",
)
def verify(call: Call) -> int:
    """Run the tests that `impact` names for the uncommitted change, and record the result against these exact files.

    The command is the one that this project was last seen to use, or the one given. The tests are added to it if it is
    a known runner, or take the place of `{}`. Exits with 0 only if the files are verified.
    """
    memory, timeout, repository = call.memory, seconds(call.arguments.get("timeout")), Repository(call.memory)
    root, changed = repository.root, work_states.uncommitted(repository.git) or []
    chosen, every_test = ([], []) if "all" in call.arguments else _tests_to_run(call)
    planned = _plan(call, root, chosen)
    line, before = planned.command.line, _files(repository)
    call.warn(f"running {one_line(line)}")
    with Spool() as output:
        ending = _run(planned.command, root, output, timeout)
        request = outputs.ToolCall("bash", line, *ending, folder=root, mount=client.live_mount(memory.home))
        routed, text = outputs.route(memory, output, request), _summaries(output)
    after = _files(repository)  # A new file is what the tests left behind.
    counts = checks.tally(text)
    has_failed = bool(ending.exit_code or counts.get("failed"))  # A pipe may hide the runner's exit code.
    state, summary = work_states.name_of(after), proofs.summary_of(text, has_failed=has_failed)
    only_looked = checks.read(line).only_looks and not counts  # as `true` and `pytest --version` do
    if moved := [path for path in before if before[path] != after.get(path)]:
        result = f"not verified: {one_line(valid(moved[0]))} changed while the tests ran"
    elif ending.how or ending.exit_code in (126, 127) or not summary or only_looked:
        result = f"not verified: {ending.how or 'no test ran'}"
    else:
        result = f"{'failed' if has_failed else 'verified'}: {summary}"
        proofs.record(memory, state, line, summary, passed=not has_failed)
        runs = [run for run in test_runs.in_work_tree(memory.db, valid(root)) if run.state == state]
        if not has_failed and (earlier := proofs.standing_failure(runs)):
            result = f"not verified: {summary}, but a run on the same files gave {proofs.told(earlier)}"
    upkeep.follow_git(memory)
    proof = Proof(
        verified=result.startswith("verified"),
        result=result,
        state=state,
        head=(repository.git("rev-parse", "--verify", "--quiet", "HEAD") or "").strip() or None,
        files_changed=[valid(path) for path in changed if not work_states.is_litter(path)],
        command=valid(line),
        tests_run=planned.tests,
        tests_left_out=planned.tests and [test for test in every_test if test not in planned.tests],
        exit_code=ending.exit_code,
        counts=counts,
        digest=routed["digest"],
        pointers=[routed["path"]] if routed["path"] else [],
    )
    left_out = proof["tests_left_out"]
    rest = f"; {plural(len(left_out), 'other test file')} not run (--all runs them)" if left_out else ""
    call.report(proof, "\n".join(filter(None, [routed["digest"], result + rest])))
    return ending.exit_code or (0 if proof["verified"] else 1)


def _tests_to_run(call: Call) -> tuple[list[str], list[str]]:
    """Those for the uncommitted change, and all that there are."""
    indexing.build(Repository(call.memory), call.warn)
    with indexing.opened(call.memory) as repository:
        impact = Impact(repository, changes.uncommitted(repository))
        ranked = [row["path"] for row in impact.tests(_MOST_TESTS)]
        needed = impact.direct | {evidence.change.path for evidence in impact.evidence}
        every_test = sorted(path for path, file in repository.code.items() if file.role == "test")
    return [test for number, test in enumerate(ranked) if number < _TESTS or test in needed], every_test


def _plan(call: Call, root: str, tests: list[str]) -> Plan:
    if words := call.operands:
        if len(words) == 1 and shlex.join(words) != words[0] and not shutil.which(words[0]):
            words = process.through_shell(words[0]) if set(words[0]) & set("|&;<>$`*") else shlex.split(words[0])
        settings = next((number for number, word in enumerate(words) if not is_assignment(word)), 0)
        folder = os.path.relpath(call.memory.caller.folder, root)
        given = HostCommand(tuple(words[settings:]), tuple(words[:settings]), "" if folder == "." else folder)
        return runners.plan(given, root, tests)
    seen = runners.seen(call.memory, root, tests)
    if seen is None:
        raise Invalid("no test command has been seen in this project; give one once, as in `dhee verify -- pytest`")
    planned = runners.plan(seen, root, tests)
    return planned if planned.tests else Plan(runners.whole(seen), None)


def _files(repository: Repository) -> dict[str, str]:
    files = work_states.contents(repository.git, repository.root)
    if files is None:
        raise Invalid(f"git could not list the files of {repository.root}; see what `git status` says there")
    return files


def _run(own: HostCommand, root: str, output: Spool, timeout: float | None) -> process.Ending:
    env = {**os.environ, **dict(pair.partition("=")[::2] for pair in own.env)}
    with caught_signals() as interrupted:
        folder = os.path.join(root, own.folder)
        return process.run(own.argv, output, cwd=folder, env=env, timeout=timeout, interrupted=interrupted)


def _summaries(output: Spool) -> str:
    """The end of the output, which is where runners count."""
    last = b""
    for block in output.blocks():
        last = (last + block)[-(1 << 20) :]
    return last.decode(errors="replace")
