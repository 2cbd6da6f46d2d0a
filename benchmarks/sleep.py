"""Replays episodes in order, learning only from earlier ones: how often a lesson fires, and matches the agent's fix.

usage: python benchmarks/sleep.py EPISODES.jsonl[.xz]

The judge below shares no code with the miner. An error is the last error-like line of a failed step, without the
interpreter's path and numbers, counted once an episode. Its fix is the first success within five steps that shares an
argument with the failed command: a command fix if the program or the environment changed, or a mkdir, touch, chmod or
pip install came first, and otherwise an edit.
"""

import os
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from harness import temporary_home

from dhee.integrations.access import Access
from dhee.integrations.importers import lines
from dhee.integrations.importers.episodes import episode_from
from dhee.memory.core import Memory
from dhee.memory.episodes import episodes
from dhee.memory.learnings import fitness, learnings
from dhee.memory.skills import advice
from dhee.memory.sleep import cycle
from dhee.memory.text import errors
from dhee.store.evidence import triggers
from dhee.store.search.models import NoModels

Step = dict[str, Any]
VERDICTS = ("same fix", "other command", "edit", "no fix found")
ERROR_LIKE = r"\w*(?:Error|Exception)\b|(?i:\berror:|\bfatal:)|No module named|not found|No such file|Permission denied"
LOOKS = ("cat", "sed", "ls", "grep", "nl", "head", "tail", "find", "rm", "git", "echo", "cd", "mv", "cp", "wc", "awk")
SETS_UP = r"(?m)(?:^|&& )((?:mkdir|touch|chmod|pip install) [^&\n]*)"


def error_of(step: Step) -> str | None:
    said = [line for line in step["output"].splitlines() if re.search(ERROR_LIKE, line)]
    if not step["exit"] or not (said or step["exit"] == 124):
        return None
    return re.sub(r"\d+", "", re.sub(r"^\S*python[\d.]*: ", "", said[-1].strip())) if said else "timeout"


def command_of(step: Step) -> tuple[str, list[str]]:
    """The environment and program of the last command that does more than look, and its arguments."""
    text = re.sub(r"(?ms)<<-? ?['\"]?(\w+)['\"]?([^\n]*)\n.*?^\1$", r"\2", step["input"])
    doing = [w for part in re.split(r"&&|\|\|?|;|\n", text) if (w := part.split()) and w[0] not in LOOKS]
    words = [word.removeprefix("./") for word in (doing or [[""]])[-1]]
    settings = [word for word in words if re.match(r"[A-Z_]+=", word)]
    program, *rest = [word for word in words if word not in settings] or [""]
    if os.path.basename(program).startswith("python"):
        is_runner = rest[:1] == ["-m"] or (rest[1:] and not rest[0].startswith("-"))
        length = 1 + (rest[0] == "-m") if is_runner else 0
        program, rest = " ".join(["python", *rest[:length]]), rest[length:]
        program = program.removeprefix("python ") if length == 1 else program
    return " ".join([*settings, program]), [word for word in rest if not word.startswith(("-", ">", "2>"))]


def fix_of(steps: list[Step], number: int) -> tuple[str, list[str]]:
    """Its kind, and for a command fix the programs and set-up steps that it consisted of."""
    program, arguments = command_of(steps[number])
    for later in range(number + 1, min(number + 6, len(steps))):
        other, others = command_of(steps[later])
        if (
            steps[later]["exit"] == 0
            and other.split()[:1] not in (["mkdir"], ["touch"])
            and set(arguments) & set(others)
        ):
            setups = [found for step in steps[number + 1 : later + 1] for found in re.findall(SETS_UP, step["input"])]
            fix = [other] if other != program else [plain(setup) for setup in setups]
            return ("command", fix) if fix else ("edit", [])
    return "no fix found", []


def plain(command: str) -> str:
    return " ".join(word for word in command.split() if word not in ("-p", "\\"))


def pairs(steps: list[Step]) -> Iterator[tuple[Step, str, list[str]]]:
    seen = set()
    for number, step in enumerate(steps):
        if (error := error_of(step)) and error not in seen:
            seen.add(error)
            yield step, *fix_of(steps, number)


def replay(records: list[Any]) -> None:
    access = Access("python")
    memory = Memory(access.home, access.db, NoModels(), access.memory().caller)
    by_lesson: dict[str, Counter[str]] = defaultdict(Counter)
    reference: Counter[str] = Counter()
    for record in records:
        for step, kind, fix in pairs([event for event in record["events"] if "tool" in event]):
            reference[kind] += 1
            known = memory.documents.by_ids(errors.known(step["output"], triggers.every(memory.db))).values()
            for lesson in [d for d in known if memory.project_name(d.project) == record["project"]][:1]:
                advised = advice.of(memory, lesson)
                first = advised.steps[0].line
                predicted = plain(first) if advised.prepares else command_of({"input": first})[0]
                verdict = kind if kind != "command" else "same fix" if predicted in fix else "other command"
                by_lesson[learnings.name_of(lesson.path)][verdict] += 1
        episodes.record(memory, episode_from(record))
        cycle.sleep(memory)
    print(f"{reference.total()} episode-and-error pairs: {dict(reference)}")
    print(f"{'lesson':44}{'fired':>7}" + "".join(f"{verdict:>15}" for verdict in VERDICTS))
    for name, counts in [*sorted(by_lesson.items()), ("all", sum(by_lesson.values(), Counter[str]()))]:
        print(f"{name:44}{counts.total():7}" + "".join(f"{counts[verdict]:15}" for verdict in VERDICTS))


def at_once(records: list[Any]) -> None:
    memory = Access("python").memory()
    started = time.perf_counter()
    for record in records:
        episodes.record(memory, episode_from(record))
    times = [time.perf_counter() - started]
    for _ in range(2):
        started = time.perf_counter()
        cycle.sleep(Memory(memory.home, memory.db, NoModels(), memory.caller))
        times.append(time.perf_counter() - started)
    stored, first, second = times
    print(
        f"one sleep: {first:.1f} s, {first / stored:.2f} times as long as storing the episodes; again: {second:.2f} s"
    )
    print(f"{len(learnings.every(memory))} learnings")


def simulate(runs: int = 10_000, trials: int = 20) -> None:
    """The policy is asked after every trial."""
    chance = random.Random(1)
    for rate in (0.3, 0.5, 0.74, 0.95):
        promoted = 0
        for _ in range(runs):
            outcomes = [chance.random() < rate for _ in range(trials)]
            looks = (outcomes[:n] for n in range(1, trials + 1))
            decided = next((so_far for so_far in looks if fitness.is_proven(so_far) or fitness.is_failing(so_far)), [])
            promoted += fitness.is_proven(decided)
        print(f"works {rate:.0%} of the time: promoted in {promoted / runs:.1%} of {runs:,} runs of {trials} trials")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    loaded = [line.record for line in lines.read(sys.argv[1])]
    for measure in (at_once, replay):
        with temporary_home():
            measure(loaded)
    simulate()
