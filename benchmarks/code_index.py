"""What the index of a large checkout costs: its first build, the daemon's memory, and a question."""

import argparse
import os
import re
import resource
import statistics
import time
from pathlib import Path

from harness import DHEE, PASS, compare, race, run, temporary_home

from dhee.integrations.daemon import client
from dhee.store.settings import find_home

ROUNDS = 15


def peak_of_daemon() -> float:
    """In MB."""
    status = client.status(find_home())
    assert status
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{status['pid']}/status").read_text())[0]) / 1024


def seconds_after_edits(file: Path, argv: list[str]) -> float:
    whole, taken = file.read_bytes(), []
    try:
        for number in range(ROUNDS):
            file.write_bytes(whole + b"\n" * (number + 1))
            started = time.perf_counter()
            run(argv, file.parent)
            taken.append(time.perf_counter() - started)
    finally:
        file.write_bytes(whole)
    return statistics.median(taken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a source file of the checkout; it is edited, and put back")
    file = parser.parse_args().file.resolve()
    with temporary_home() as home:
        run([DHEE, "mount"])
        run([DHEE, "recall", "so that the models are loaded"])
        daemon, before = peak_of_daemon(), os.times()
        print(run([DHEE, "code", "index"], file.parent).decode().strip())
        after, peak = os.times(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        print(f"the first index: {cpu:.1f} s of CPU, in a process of {peak:.0f} MB")
        asking = [DHEE, "impact", file.name]
        times = race(
            {"pass": PASS, "impact": asking, "locate": [DHEE, "locate", "wrong sign in a sum"]}, ROUNDS, file.parent
        )
        times["impact after an edit"] = seconds_after_edits(file, asking)
        for name in list(times)[1:]:
            compare(name, times[name], times["pass"], "P")
        path = run(["git", "ls-files", "--full-name", file.name], file.parent).decode().strip()
        run(["timeout", "60", "cat", home / "dhee/code" / path], file.parent)
        print(f"the daemon's peak rose by {peak_of_daemon() - daemon:.0f} MB, with a card read on the mount")


if __name__ == "__main__":
    main()
