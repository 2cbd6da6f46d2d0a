"""Test runs, compilers, linters, installs and any other log: the general scorer, with what each kind adds to it."""

import math
import re
from collections import Counter
from typing import NamedTuple

from dhee.router.digests import scoring
from dhee.router.digests.lines import Line
from dhee.router.digests.output import NEVER, Output, Reading


class Kind(NamedTuple):
    name: str
    signature: str  # anywhere in the output
    command: str
    summary: str  # lines of totals; the last few are always quoted
    telling: str = "(?!)"  # lines that name a failure or its place
    noise: str = "(?!)"


_DIAGNOSTIC = r"(?:\S+\.\w+(?::\d+(?::\d+)?:|\(\d+,\d+\):) |\s*--> \S+:\d+|\s+\d+:\d+ +(?:error|warning) )"
_EXCEPTION = r"(?:E +|Uncaught )?(?:[\w.]*(?:Error|Exception)\b(?::|$)|[a-z_]+(?:\.\w+)*\.[A-Z][a-z]+[A-Z]\w+: )"
KINDS = (
    Kind(
        "pytest",
        r"= test session starts =|= short test summary info =|\n\d+ (?:passed|failed).* in \d+\.\d+s",
        r"pytest|py\.test",
        r"=* ?(?:\d+ (?:passed|failed|errors?|skipped|deselected|warnings?)|no tests ran).* in \d",
        r"(?:FAILED|ERROR) \S|E   |\S+\.py:\d+: (?:in |\w*(?:Error|Exception))",
        r"\S+ [.sxF]+ *(?:\[ *\d+%\])?$|[.sxF]+ +\[|.* PASSED|(?:_ ){9}|=+ (?:FAILURES|short test)|self = ",
    ),
    Kind(
        "unittest",
        r"\nRan \d+ tests? in \d",
        r"-m unittest|runtests|manage\.py test",
        r"Ran \d+ tests? in|OK(?: \(.*\))?$|FAILED \(",
        r"(?:FAIL|ERROR): \S|[\w.]+(?:Error|Exception)\b",
        r".* \.\.\. (?:ok|skipped)|Traceback \(most|\s*[\^~]+$",
    ),
    Kind(
        "jest",
        r"\nTest Suites: .*total|\n +Test Files .*\(\d+\)",
        r"jest|vitest",
        r"(?:Test Suites|Tests): |\s*(?:Test Files|Tests|Errors) {2,}\S",
        r"\s*(?:● (?!Console)|FAIL |Expected|Received|> \d+ \||❯ \S+:\d+|\w*Error: )",
        r"\s*(?:PASS |[✓√] |⎯+\[|\|? *\^$)",
    ),
    Kind(
        "go test",
        r"(?:^|\n)(?:--- (?:FAIL|PASS): |(?:ok  |FAIL)\t\S+[\t ])",
        r"go test",
        r"(?:ok  |FAIL)\t",
        r"\s*--- FAIL|\s+\S+_test\.go:\d+: |panic: |\S+\.go:\d+:\d+: ",
        r"\s*(?:=== (?:RUN|PAUSE|CONT)|--- PASS)|FAIL$",
    ),
    Kind(
        "cargo test",
        r"\ntest result: (?:ok|FAILED)\. ",
        r"cargo (?:test|nextest)",
        r"test result: (?:FAILED|ok\. [1-9])",
        r"thread .* panicked|assertion|\s+(?:left|right): |error(?:\[E\d+\])?: |\s*--> ",
        r"test .* \.\.\. (?:ok|ignored)|note: run with|failures:",
    ),
    Kind(
        "install",
        r"(?:^|\n)(?:Collecting \S|Requirement already|added \d+ packages?|Resolved \d+ packages?"
        r"|Reading package lists)",
        r"\b(?:pip3?|npm|pnpm|yarn|apt|apt-get|uv|brew|gem|bundle|poetry|conda) (?:install|add|ci|i|sync)\b",
        r"Successfully installed|(?:added|changed|removed|Installed) \d+ package|up to date|\d+ upgraded"
        r"|(?:found )?\d+ .*vulnerab",
        r"(?:ERROR|E|error): |npm (?:error|ERR!) (?:code|40\d|notarget)",
        r"\s*(?:Collecting|Downloading|Using cached|Requirement already|Get:\d|Unpacking|Preparing"
        r"|Selecting|Setting up)",
    ),
    Kind(
        "build",
        rf"(?:^|\n){_DIAGNOSTIC}",
        r"\b(?:gcc|g\+\+|cc|clang|rustc|javac|tsc|mypy|pyright|ruff|eslint|flake8|pylint|make|(?:cargo"
        r"|go) (?:build|check|clippy|vet))\b",
        r"Found \d+ errors?|✖ \d+ problem|\d+ (?:errors?|warnings?)(?: generated)?\.?$"
        r"|error: could not compile|\s*Finished ",
        rf"error(?:\[\w+\])?: |[A-Z]+\d+ |(?!.*(?:warning|note):){_DIAGNOSTIC}",
        r"\s*\|[\s^~|-]*$|\s*Compiling ",
    ),
)
_OTHER = Kind("log", "", "", "(?!)")
_SUMMARIES = 3
_WORTH_QUOTING = 0.5  # in a run of a known kind that passed
_TELLING, _NOISE = 2.0, -4.0


def read(output: Output) -> Reading:
    lines = output.sample.lines
    text = "\n".join(line.text for line in lines)
    kind = next((k for k in KINDS[:-2] if re.search(k.signature, text)), None)
    kind = kind or next((k for k in KINDS if re.search(k.command, output.command)), None)
    # Installing and compiling are also the first steps of longer jobs, so their signs count only near the end.
    kind = kind or next((k for k in reversed(KINDS[-2:]) if re.search(k.signature, text[-3000:])), _OTHER)
    passed = output.exit_code == 0
    scores = scoring.score(lines, passed=passed)
    telling, noise, summary = (re.compile(p).match for p in (kind.telling, kind.noise, kind.summary))
    scores = [
        points + _TELLING * bool(telling(line.text)) + _NOISE * bool(noise(line.text))
        for points, line in zip(scores, lines, strict=True)
    ]
    summaries = [index for index, line in enumerate(lines) if summary(line.text)][-_SUMMARIES:]
    if passed and summaries:
        scores = [points if points >= _WORTH_QUOTING else NEVER for points in scores]
    elif not output.exit_code and max(scores, default=0) < 2 * _TELLING:
        _favour_the_ends(scores)
    best = max(scores, default=0.0)
    for index in summaries:
        scores[index] = max(best, 0.0) + (1 if len(lines[index].text) < 200 else -1)
    _favour_the_last_exception(lines, scores, best)
    return Reading(
        kind.name, lines, scores, _by_file(lines) if kind.name == "build" else (), is_log=True, needs=_places(lines)
    )


def _favour_the_ends(scores: list[float]) -> None:
    """Where nothing went wrong, how the output begins and ends says most about it."""
    for index in {*range(min(40, len(scores))), *range(max(0, len(scores) - 40), len(scores))}:
        scores[index] = max(scores[index], 3 - 1.5 * math.log(1 + min(index, len(scores) - 1 - index)))


def _favour_the_last_exception(lines: list[Line], scores: list[float], best: float) -> None:
    """A program that dies prints its exception last, below frames that each look more like a failure."""
    for index in reversed(range(max(0, len(lines) - 25), len(lines))):
        if re.match(_EXCEPTION, lines[index].text):
            scores[index] = max(scores[index], best + 0.5)
            return


def _places(lines: list[Line]) -> dict[int, int]:
    """Pairs each message with the line that says where it is, for tools that print the two apart."""
    needs = {}
    frame = file = None
    for index, line in enumerate(lines):
        text = line.text.lstrip()
        if text.startswith("--> ") and index:
            needs[index], needs[index - 1] = index - 1, index
        elif re.match(r'File ".*", line \d|\S+\.py:\d+: in ', text):
            frame = index
        elif frame is not None and re.match(_EXCEPTION, line.text):
            if index - frame < 5:
                needs[index] = frame
            frame = None
        elif re.fullmatch(r"\S*/\S+\.\w+", line.text):
            file = index
        elif file is not None and re.match(r"\d+:\d+ +(?:error|warning) ", text):
            needs[index] = file
    return needs


def _by_file(lines: list[Line]) -> list[str]:
    places = (re.match(r"\s*(?:--> )?(\S+\.\w+)[:(]\d", line.text) for line in lines if "note:" not in line.text)
    files = Counter(place[1] for place in places if place)
    most = ", ".join(f"{name} {count}" for name, count in files.most_common(3))
    return [f"{files.total():,} places in {len(files):,} files; most in {most}"] if len(files) > 3 else []
