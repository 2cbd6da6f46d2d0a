"""Making a project's own test command run the tests that were chosen."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dhee.memory.commands import anatomy, checks
from dhee.memory.commands.command import HostCommand
from dhee.memory.core import Memory
from dhee.store import test_runs

PLACEHOLDER = "{}"
_SCRIPTS = r"\.[cm]?[jt]sx?$"
# The word after one of these is no test, though it may be a path.
_TAKES_A_PATH = r"-[cprfsCIS]|-pl|--(?:config\w*|rootdir|cov|root|dir|project|require|import|manifest-path|prefix|ds)"
_NARROWS_BY_THE_NEXT_WORD = r"-[ktgm]|-run|--(?:grep|filter|deselect|tests?\w*)"


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _crate_test(path: str) -> str:
    return os.path.splitext(f"/{path}".rpartition("/tests/")[2].partition("/")[0])[0]


class _Runner(NamedTuple):
    head: str  # what is run, as a pattern
    files: str  # the tests that it can be told to run, as a pattern
    words: Callable[[list[str]], list[str]] = list  # that name those files to it


_RUNNERS = [
    _Runner(r"\bpy\.?test$|-m unittest$", r"\.py$"),
    _Runner(r"manage\.py test$", r"\.py$", lambda files: [file[:-3].replace("/", ".") for file in files]),
    _Runner(
        r"\b(?:jest|vitest|mocha|ava)\b|^(?:node|tsx) --test$|^(?:bun|deno|yarn|pnpm|npx playwright)(?: run)? test$",
        _SCRIPTS,
    ),
    _Runner(r"^npm(?: run)? test$", _SCRIPTS, lambda files: ["--", *files]),
    _Runner(r"\b(?:rspec|phpunit|mix test|rails test|dart test|flutter test)$", r"\.(?:rb|php|exs|dart)$"),
    _Runner(r"^go test$", r"\.go$", lambda files: list(dict.fromkeys(f"./{os.path.dirname(f)}" for f in files))),
    _Runner(
        r"^cargo test$",
        r"^tests/.*\.rs$",
        lambda files: [f"--test={name}" for name in dict.fromkeys(map(_crate_test, files))],
    ),
    _Runner(
        r"\bmvnw? test$",
        r"\.(?:java|kt)$",
        lambda files: [f"-Dtest={','.join(map(_stem, files))}", "-Dsurefire.failIfNoSpecifiedTests=false"],
    ),
    _Runner(r"\bgradlew? test$", r"\.(?:java|kt)$", lambda files: [f"--tests=*{_stem(file)}" for file in files]),
]


class Plan(NamedTuple):
    command: HostCommand
    tests: list[str] | None  # None if it is not told which to run


def _runner_of(command: HostCommand) -> _Runner | None:
    return next((runner for runner in _RUNNERS if re.search(runner.head, anatomy.anatomy(command).head)), None)


def seen(memory: Memory, root: str, tests: Sequence[str]) -> HostCommand | None:
    """The command with which the project's tests were last run, without what narrowed that run.

    Where it has several, one that can run the first of these tests.
    """
    project = memory.project()
    lines = test_runs.commands_seen(memory.db, project.id) if project else []
    runs = (run for line in lines for run in checks.every_run(line))
    found = [
        _widened(run.command, root)
        for run in runs
        if run.purpose == "test" and run.command and not run.only_looks and "[masked" not in run.command.line
    ]
    usable = [c for c in found if os.path.isdir(os.path.join(root, c.folder)) and not c.folder.startswith("..")]
    usable = [command for command in usable if not anatomy.needs_a_person(command)]
    return next((command for command in usable if plan(command, root, tests[:1]).tests), next(iter(usable), None))


def _widened(command: HostCommand, root: str) -> HostCommand:
    if _runner_of(command) is None:
        return command
    length, kept = anatomy.anatomy(command).length, list[str]()
    words = command.argv[length:]
    for before, word, after in zip(command.argv[length - 1 :], words, (*words[1:], ""), strict=False):
        narrows = re.fullmatch(checks.NARROWS, word) or re.match(r"-Dtest=|-Dsurefire\.failIf|-run=|--$", word)
        is_its_value = kept[-1:] != [before] and re.fullmatch(_NARROWS_BY_THE_NEXT_WORD, before)
        # These leave out what the project does not run, such as tests that need a server.
        is_a_habit = word.startswith("--ignore") or before == "--ignore" or (word, after[:4]) == ("-m", "not ")
        if is_a_habit or not (narrows or is_its_value or word == "discover" or _is_target(command, root, before, word)):
            kept.append(word)
    return command._replace(argv=(*command.argv[:length], *kept))


def _is_target(command: HostCommand, root: str, before: str, word: str) -> bool:
    if word.startswith("-") or re.fullmatch(_TAKES_A_PATH, before) or word in anatomy.anatomy(command).head.split():
        return False
    is_there = os.path.exists(os.path.join(root, command.folder, word))
    return is_there or bool(re.search(r"::|\.\.\.$|\.(?:py|rb|[cm]?[jt]sx?)\b|^tests?\.|\.test_", word))


def plan(command: HostCommand, root: str, tests: Sequence[str]) -> Plan:
    """A command that names tests itself, or that is not known to take any, runs as it is."""
    below = {test: os.path.relpath(test, command.folder or ".") for test in tests}
    below = {test: f"./{path}" if path.startswith("-") else path for test, path in below.items() if path[:3] != "../"}
    if PLACEHOLDER in command.argv:
        words = (word for given in command.argv for word in (below.values() if given == PLACEHOLDER else [given]))
        return Plan(command._replace(argv=tuple(words)), list(below) or None)
    runner = _runner_of(command)
    own = {test: path for test, path in below.items() if runner and re.search(runner.files, path)}
    if not (runner and own) or _widened(command, root) != command:
        return Plan(command, None)
    return Plan(command._replace(argv=(*command.argv, *runner.words(list(own.values())))), list(own))


def whole(command: HostCommand) -> HostCommand:
    """For a command that was seen: what makes it run every test."""
    is_go = anatomy.anatomy(command).head == "go test"
    return command._replace(argv=(*command.argv, "./...")) if is_go else command
