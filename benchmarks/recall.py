"""The time of `dhee recall` with a warm daemon, the disk that a note takes, and the HNSW graph against exact search."""

import argparse
import itertools
import os
import statistics
import time
from pathlib import Path

import numpy as np
from harness import DHEE, PASS, SPACE, compare, engine, fill_vectors, run, sentences, temporary_home

from dhee.integrations.access import Access
from dhee.integrations.daemon import client
from dhee.memory.notes import notes
from dhee.memory.search.ranking import scope_for
from dhee.store.search import vectors
from dhee.store.search.index import VectorIndex

# Each project's share of the notes, in hundredths. The timed queries are asked in the first.
PROJECTS = {"large": 60, "middling": 30, "small": 9, "tiny": 1}


def fill(home: Path, count: int) -> Access:
    data, text = home / str(count), sentences()
    accesses = {name: Access("cli", data_dir=data, repo=home / name) for name in PROJECTS}
    for _ in range(count // 10_000):
        for name, share in PROJECTS.items():
            memory = accesses[name].memory()
            with memory.db.transaction(durable=False):
                for sentence in itertools.islice(text, 100 * share):
                    notes.remember(memory, sentence)
    access = accesses["large"]
    fill_vectors(access.db, [vector.tobytes() for vector in engine(access).embed(list(itertools.islice(text, 2000)))])
    for each in accesses.values():
        each.db.close()
    return access


def graph_recall(home: Path, access: Access) -> None:
    queries = engine(access).embed(list(itertools.islice(sentences(2), 100)))
    index = VectorIndex(access.db, SPACE)
    for name, share in PROJECTS.items():
        scope = scope_for(access.memory(folder=str(home / name)))
        keys, blobs = zip(*vectors.in_scope(access.db, SPACE, scope), strict=True)
        matrix = np.frombuffer(b"".join(blobs), np.int8).reshape(len(keys), -1).astype(np.float32)
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
        shares = []
        for query in queries:
            exact = {keys[row] for row in np.argsort(-(matrix @ query))[:10]}
            shares.append(len(exact & {match.passage for match in index.nearest(query, scope, 10)}) / 10)
        print(
            f"  recall@10 against exact search, in a project with {share}% of the notes: {statistics.mean(shares):.3f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="+", default=[10_000, 100_000], help="multiples of 10,000")
    counts = parser.parse_args().notes
    with temporary_home() as home:
        for name in PROJECTS:
            run(["git", "init", "-q", home / name])
        stores = {count: fill(home, count) for count in counts}
        try:
            for count, access in stores.items():
                os.environ["DHEE_DATA_DIR"] = access.home.data
                run([DHEE, "daemon", "start"])
                run([DHEE, "index"])
                access.db.run("PRAGMA wal_checkpoint(TRUNCATE)")
                size = sum(file.stat().st_size for file in Path(access.home.data).iterdir())
                print(f"{count:,} notes: {size / count:,.0f} bytes on disk for each")
                graph_recall(home, access)
            times: dict[tuple[str, int], list[float]] = {}
            for sentence in itertools.islice(sentences(1), 41):  # a new query each round, so that no cache helps
                for count, access in stores.items():
                    os.environ["DHEE_DATA_DIR"] = access.home.data
                    commands = {
                        "pass": PASS,
                        "recall": [DHEE, "recall", sentence],
                        "context": [DHEE, "context", sentence],
                    }
                    for name, argv in commands.items():
                        started = time.perf_counter()
                        run(argv, home / "large")
                        times.setdefault((name, count), []).append(time.perf_counter() - started)
        finally:
            for access in stores.values():
                client.stop(access.home)
    median = {key: statistics.median(taken) for key, taken in times.items()}
    for verb in ("recall", "context"):
        compare(f"dhee {verb} at {counts[0]:,}", median[verb, counts[0]], median["pass", counts[0]], "P")
        for count in counts[1:]:
            compare(f"dhee {verb} at {count:,}", median[verb, count], median[verb, counts[0]], "that")


if __name__ == "__main__":
    main()
