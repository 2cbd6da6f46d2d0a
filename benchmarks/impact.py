"""How well `impact` and `locate` name the files of changes that came after the indexed commit.

A line of the input is {"repo", "message", "sources", "tests"}: a checkout that stands at the cut-off, and a later
change's message, source files and test files. Figures are averaged over a repository's cases, then over repositories.
"""

import argparse
import json
import os
import statistics
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import DHEE, load, run, temporary_home, write_results


def ranked(repo: str, verb: str, part: str, *words: str) -> list[str]:
    return [row["path"] for row in json.loads(run([DHEE, verb, "--json", "--", *words], Path(repo)))[part]]


def outcomes(case: dict[str, Any]) -> Iterator[tuple[str, float]]:
    repo, sources = case["repo"], case["sources"]
    lists = {"locate": [(ranked(repo, "locate", "files", case["message"]), sources)]}
    if case["tests"]:
        lists["tests"] = [(ranked(repo, "impact", "tests", *sources), case["tests"])]
    if sources[1:]:
        lists["impact"] = [(ranked(repo, "impact", "files", source), sources) for source in sources]
    for task, answers in lists.items():
        for first in (1, 5):
            yield f"{task} hit@{first}", statistics.mean(bool({*named[:first]} & {*right}) for named, right in answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    cases = load(parser.parse_args().cases)
    with temporary_home(), ThreadPoolExecutor(os.cpu_count()) as pool:
        os.environ["DHEE_NO_DAEMON"] = "1"
        for repo in {case["repo"] for case in cases}:
            run([DHEE, "code", "index"], Path(repo))
        results = list(pool.map(lambda case: dict(outcomes(case)), cases))
    scores = defaultdict[str, dict[str, list[float]]](dict)
    for case, result in zip(cases, results, strict=True):
        for figure, value in result.items():
            scores[figure].setdefault(Path(case["repo"]).name, []).append(100 * value)
    for figure, by_repo in sorted(scores.items()):
        means = {repo: statistics.mean(values) for repo, values in by_repo.items()}
        each = ", ".join(f"{repo} {mean:.0f}" for repo, mean in means.items())
        print(f"{figure}: {statistics.mean(means.values()):.1f} ({each})")
    write_results("code", [case | result for case, result in zip(cases, results, strict=True)])


if __name__ == "__main__":
    main()
