"""What the benchmarks share: a throwaway home, timing side by side, and made-up stores."""

import compileall
import fcntl
import itertools
import json
import lzma
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import dhee
from dhee.integrations.access import Access
from dhee.integrations.daemon import client
from dhee.store.database import Database
from dhee.store.search import vectors
from dhee.store.search.engine import Engine
from dhee.store.search.index import quantise
from dhee.store.settings import Settings, find_home

PASS = [sys.executable, "-c", "pass"]
DHEE = str(Path(sys.executable).parent / "dhee")
SPACE = Settings().vector_space
RESULTS = Path(__file__).parent.parent / "results"


@contextmanager
def temporary_home() -> Iterator[Path]:
    """Only the caches of models are the user's own."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for folder in Path(dhee.__file__).parent.iterdir():
        compileall.compile_dir(folder.resolve(), quiet=2)
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as home:
        for name in before:
            if name.startswith(("DHEE_", "XDG_", "CLAUDE_", "CODEX_")) or name.endswith("API_KEY"):
                del os.environ[name]
        os.environ.update(HOME=home, XDG_CACHE_HOME=cache, LC_ALL="C")
        try:
            yield Path(home)
        finally:
            wait_for_errands()
            client.stop(find_home())
            os.environ.clear()
            os.environ.update(before)


def wait_for_errands() -> None:
    """Hooks leave some work to processes in the background, each of which holds a lock."""
    for lock in Path(find_home().file("errands")).glob("*"):
        with lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX)


def run(argv: Sequence[object], cwd: Path | None = None, stdin: Path | None = None) -> bytes:
    with open(stdin or os.devnull, "rb") as source:
        words = [str(word) for word in argv]
        return subprocess.run(words, cwd=cwd or Path.home(), stdin=source, stdout=subprocess.PIPE, check=True).stdout


def race(commands: Mapping[str, Sequence[object]], rounds: int, cwd: Path | None = None) -> dict[str, float]:
    """The median seconds of each whole process. They take turns, after one round to warm up."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, argv in commands.items():
            started = time.perf_counter()
            run(argv, cwd)
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def compare(what: str, ours: float, base: float, unit: str) -> None:
    print(f"{what}: {ours * 1000:,.0f} ms, {ours / base:.2f} x {unit} ({base * 1000:,.0f} ms)", flush=True)


def sentences(seed: int = 0) -> Iterator[str]:
    """Made-up text: the words of Python's own documentation, drawn as often as they stand there."""
    from pydoc_data.topics import topics

    words = [word for word in " ".join(topics.values()).split() if word.isalpha() and word.isascii()]
    chance = random.Random(seed)
    while True:
        yield " ".join(chance.choices(words, k=chance.randint(8, 18))).capitalize() + "."


def engine(access: Access) -> Engine:
    return Engine(access.home, access.db, lambda settings: None)


def fill_vectors(db: Database, real: Sequence[bytes]) -> None:
    """Give each passage that waits a mixture of three real vectors, where embedding them all would take an hour."""
    pool = np.frombuffer(b"".join(real), np.int8).reshape(len(real), -1).astype(np.float32)
    chance = np.random.default_rng(0)
    while pending := vectors.pending(db, SPACE, 10_000):
        mixed = (chance.dirichlet([0.5] * 3) @ pool[chance.integers(len(pool), size=3)] for _ in itertools.count())
        with db.transaction(durable=False):
            pairs = ((item.hash, quantise(next(mixed).astype(np.float32)).tobytes()) for item in pending)
            vectors.add(db, SPACE, pairs, pending[-1].passage)


def load(path: Path) -> Any:
    """JSON, or JSON Lines; plain or compressed with xz."""
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file] if ".jsonl" in path.suffixes else json.load(file)


def percent(outcomes: Sequence[object]) -> str:
    return f"{100 * sum(map(bool, outcomes)) / max(len(outcomes), 1):.1f}"


def write_results(name: str, rows: Sequence[Mapping[str, object]]) -> None:
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    print(f"Each result is in results/{name}.jsonl")
