"""What should cost only what has changed, at a usual size and at ten times that: a Stop, a sleep, an append, a sync."""

import argparse
import fcntl
import itertools
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import DHEE, compare, load, run, sentences, temporary_home

from dhee import ContextWorkspace, Dhee
from dhee.integrations.access import Access
from dhee.memory.episodes import captured_events
from dhee.memory.notes import notes
from dhee.store.events import Event

ROUNDS = 7


def median(work: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    taken = []
    for _ in range(ROUNDS):
        before()
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return statistics.median(taken)


def stops(home: Path, calls: int) -> dict[str, float]:
    run(["git", "init", "-q", app := home / "app"])
    access, text, sessions = Access("hook"), sentences(), itertools.count()
    session = ""

    def work(count: int) -> None:
        wait_for_the_recorder()
        tools = (Event("tool", f"pytest -k '{next(text)}'", "bash", next(text) * 20, 0) for _ in range(count))
        with access.db.transaction(durable=False):
            for event in (Event("user", next(text)), *tools):
                captured_events.add(access.db, captured_events.Captured("codex", session, str(app), time.time(), event))

    def one_long_turn() -> None:
        nonlocal session
        session = str(next(sessions))
        work(calls)

    def stop() -> None:
        payload = {"session_id": session, "cwd": str(app), "hook_event_name": "Stop", "last_assistant_message": "Done."}
        (home / "event").write_text(json.dumps(payload))
        run([f"{DHEE}-hook", "codex"], app, home / "event")

    def wait_for_the_recorder() -> None:
        if (lock := Path(access.home.file("errands/recorder"))).exists():
            with lock.open() as file:
                fcntl.flock(file, fcntl.LOCK_EX)

    taken = {"a Stop after one turn of that many calls": median(stop, one_long_turn)}
    taken["a Stop after ten calls more"] = median(stop, lambda: work(10))
    assert not access.db.rows("SELECT 1 FROM captured")
    return taken


def sleeps(episodes: list[dict[str, Any]], count: int) -> dict[str, float]:
    """The episodes are repeated under new ids. Each new one is from another part of the file."""
    numbers, new = itertools.count(), itertools.cycle(episodes[3 :: len(episodes) // ROUNDS][:ROUNDS])
    with Dhee() as memory, ContextWorkspace() as shell:
        for episode in itertools.islice(itertools.cycle(episodes), count):
            memory.record(episode | {"id": next(numbers)})
        shell.execute("sleep")

        def add() -> None:
            memory.record(next(new) | {"id": next(numbers)})

        return {
            "dhee sleep with one new episode": median(lambda: run([DHEE, "sleep"]), add),
            "the same inside a running process": median(lambda: shell.execute("sleep"), add),
        }


def appends(lines: int) -> dict[str, float]:
    text = sentences()
    with ContextWorkspace() as shell:
        for start in range(0, lines, 1000):
            body = "\n".join(f"- {line}" for line in itertools.islice(text, min(1000, lines - start)))
            assert shell.execute(f"cat >> /memories/log.md <<'END'\n{body}\nEND").ok
        return {
            "one >> inside a running process": median(
                lambda: shell.execute(f"echo '- {next(text)}' >> /memories/log.md")
            )
        }


def syncs(home: Path, files: int) -> dict[str, float]:
    access, text = Access("cli"), sentences()
    with access.db.transaction(durable=False):
        for sentence in itertools.islice(text, files):
            notes.remember(access.memory(), sentence)
    run(["git", "init", "-q", "--bare", remote := home / "private.git"])
    run([DHEE, "sync", remote])
    return {
        "an idle dhee sync": median(lambda: run([DHEE, "sync"])),
        "one with one new note": median(lambda: run([DHEE, "sync"]), lambda: run([DHEE, "remember", next(text)])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("episodes", type=Path, help="JSON Lines in Dhee's episode format")
    parser.add_argument("--only", choices=("calls", "episodes", "lines", "files"))
    arguments = parser.parse_args()
    episodes = load(arguments.episodes)
    cases: dict[str, tuple[int, Callable[[Path, int], dict[str, float]]]] = {
        "calls": (500, stops),
        "episodes": (500, lambda _, count: sleeps(episodes, count)),
        "lines": (1000, lambda _, count: appends(count)),
        "files": (2000, syncs),
    }
    for unit, (usual, measure) in cases.items():
        if arguments.only in (None, unit):
            taken = []
            for size in (usual, 10 * usual):
                with temporary_home() as home:
                    taken.append(measure(home, size))
            for what, seconds in taken[1].items():
                compare(f"{10 * usual:,} {unit}, {what}", seconds, taken[0][what], f"that at {usual:,}")


if __name__ == "__main__":
    main()
