"""What should cost only what has changed, at a usual size and at many times that: hooks, sleep, an append, a sync."""

import argparse
import itertools
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import DHEE, compare, load, run, sentences, temporary_home, wait_for_errands

from dhee import ContextWorkspace, Dhee
from dhee.integrations.access import Access
from dhee.memory.episodes import captured_events
from dhee.memory.episodes.conversations import close
from dhee.memory.notes import notes
from dhee.store import conversations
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


def hook(app: Path, session: str, event: str, **fields: object) -> None:
    payload = {"session_id": session, "cwd": str(app), "hook_event_name": event, **fields}
    (file := app.parent / "event").write_text(json.dumps(payload))
    run([f"{DHEE}-hook", "codex"], app, file)


def stops(home: Path, calls: int) -> dict[str, float]:
    run(["git", "init", "-q", app := home / "app"])
    access, text, sessions = Access("hook"), sentences(), itertools.count()
    session = ""

    def work(count: int) -> None:
        wait_for_errands()
        tools = (Event("tool", f"pytest -k '{next(text)}'", "bash", next(text) * 20, 0) for _ in range(count))
        with access.db.transaction(durable=False):
            for event in (Event("user", next(text)), *tools):
                captured_events.add(access.db, captured_events.Captured("codex", session, str(app), time.time(), event))

    def one_long_turn() -> None:
        nonlocal session
        session = str(next(sessions))
        work(calls)

    def stop() -> None:
        hook(app, session, "Stop", last_assistant_message="Done.")

    taken = {"a Stop after one turn of that many calls": median(stop, one_long_turn)}
    taken["a Stop after ten calls more"] = median(stop, lambda: work(10))
    assert not access.db.rows("SELECT 1 FROM captured")
    return taken


def scenes(home: Path, episodes: int) -> dict[str, float]:
    """Five conversations work on each scene, and every scene is open and recent."""
    run(["git", "init", "-q", app := home / "app"])
    access, text, sessions = Access("hook", agent="codex"), sentences(), itertools.count(episodes)
    session = ""

    def work(name: str, number: int, *more: Event) -> None:
        request = f"Rework widget{number} and gadget{number}"
        edit = Event("tool", str(app / f"part{number}.py"), "Edit", "", 0)
        for event in (Event("user", request), edit, Event("tool", "pytest", "bash", "4 passed", 0), *more):
            captured_events.add(access.db, captured_events.Captured("codex", name, str(app), time.time(), event))

    def report(number: int) -> str:
        return f"I reworked widget{number}. {next(text)}\n\nStill to do:\n- {next(text)}"

    def begin() -> None:
        nonlocal session
        wait_for_errands()
        work(session := str(number := next(sessions)), number)

    for number in range(episodes):
        work(str(number), number // 5, Event("assistant", report(number // 5)))
        conversation = conversations.find(access.db, "codex", str(number))
        assert conversation
        close(access.memory(folder=str(app)), conversation)
    with ContextWorkspace(repo=app) as shell:
        assert len(shell.execute("ls /scenes/open").stdout.split()) == episodes // 5
    return {
        "a Stop that opens a scene": median(
            lambda: hook(app, session, "Stop", last_assistant_message=report(int(session))), begin
        ),
        "a start": median(lambda: hook(app, str(next(sessions)), "SessionStart", source="startup"), wait_for_errands),
    }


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
    parser.add_argument("--only", choices=("calls", "conversations", "episodes", "lines", "files"))
    arguments = parser.parse_args()
    episodes = load(arguments.episodes)
    cases: dict[str, tuple[int, int, Callable[[Path, int], dict[str, float]]]] = {
        "calls": (500, 5000, stops),
        "conversations": (50, 5000, scenes),
        "episodes": (500, 5000, lambda _, count: sleeps(episodes, count)),
        "lines": (1000, 10_000, lambda _, count: appends(count)),
        "files": (2000, 20_000, syncs),
    }
    for unit, (usual, large, measure) in cases.items():
        if arguments.only in (None, unit):
            taken = []
            for size in (usual, large):
                with temporary_home() as home:
                    taken.append(measure(home, size))
            for what, seconds in taken[1].items():
                compare(f"{large:,} {unit}, {what}", seconds, taken[0][what], f"that at {usual:,}")


if __name__ == "__main__":
    main()
