"""What a team's log costs as it grows: the first refresh, one with nothing new, and one after a single new line.

usage: python benchmarks/team.py
"""

import os
import statistics
import time
from pathlib import Path

from harness import DHEE, PASS, race, run, temporary_home

from dhee.integrations.access import Access
from dhee.memory.team import files, folders
from dhee.store.entries import versions
from dhee.store.entries.versions import Body

SIZES = (1_000, 10_000)


def add(repo: Path, numbers: range) -> None:
    bodies = (Body("decision", f"Decision {n}", f"Service {n} listens on port {n}. " * 6, {}) for n in numbers)
    now = time.time()
    files.append(
        str(repo), [v for body in bodies for v in versions.following(versions.new_id(now), [], body, "a", now)]
    )


def follow(repo: Path) -> float:
    memory = Access("python", repo=repo).memory()
    memory.project()
    started = time.perf_counter()
    folders.own(memory)
    return time.perf_counter() - started


def main(home: Path) -> None:
    os.environ["DHEE_NO_DAEMON"] = "1"
    commands: dict[str, list[object]] = {"python": list(PASS)}
    for size in SIZES:
        os.environ["DHEE_DATA_DIR"] = data = str(home / f"data-{size}")
        run(["git", "init", "-q", repo := home / f"repo-{size}"])
        run([DHEE, "link", repo])
        add(repo, range(size))
        first, idle = follow(repo), statistics.median(follow(repo) for _ in range(200))
        add(repo, range(size, size + 1))
        print(
            f"{size:,} entries: first {first:.2f} s; nothing new {idle * 1e6:.0f} µs; one new line {follow(repo):.3f} s"
        )
        commands[f"{size:,}"] = ["env", f"DHEE_DATA_DIR={data}", DHEE, "team", "refresh", "--repo", repo]
    python, small, large = race(commands, 40).values()
    print(f"`team refresh`, nothing new: {small / python:.2f} P and {large / python:.2f} P; {large / small:.2f} x")


if __name__ == "__main__":
    with temporary_home() as folder:
        main(folder)
