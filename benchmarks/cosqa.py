"""Recall of code: CoSQA's functions as notes, against the same vectors alone."""

import argparse
import os
from pathlib import Path

import numpy as np
from harness import engine, load, percent, temporary_home, write_results

from dhee import Dhee
from dhee.integrations.access import Access


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", type=Path, help="a list of `doc` and `retrieval_idx`")
    parser.add_argument("functions", type=Path, help="each function's text, with its index")
    arguments = parser.parse_args()
    queries, functions = load(arguments.queries), load(arguments.functions)
    rows = []
    with temporary_home() as home, Dhee(repo=home) as memory:
        os.environ["DHEE_NO_DAEMON"] = "1"
        stored = {index: memory.remember(text)["id"] for text, index in functions.items()}
        memory.index()
        access = Access("python")
        matrix = np.array(engine(access).embed(list(functions)), np.float32)
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
        indexes = np.array(list(functions.values()))
        for query, vector in zip(queries, engine(access).embed([query["doc"] for query in queries]), strict=True):
            found = [hit["id"] for hit in memory.recall(query["doc"], limit=10)]
            gold = query["retrieval_idx"]
            rank = found.index(stored[gold]) + 1 if stored[gold] in found else None
            alone = list(indexes[np.argsort(-(matrix @ vector))]).index(gold) + 1
            rows.append({"query": query["doc"], "Dhee": rank, "vectors alone": alone})
        access.db.close()
    for method in ("Dhee", "vectors alone"):
        shares = (percent([row[method] and row[method] <= k for row in rows]) for k in (1, 5, 10))
        print(f"{method:14} hit@1/5/10 {' / '.join(shares)}")
    write_results("cosqa", rows)


if __name__ == "__main__":
    main()
