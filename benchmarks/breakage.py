"""Breaks functions of a Python project at random, and counts how often `impact` names a test file that then fails.

A function is made to return None at once. One that no test notices is not counted. The project's tests are run, so
give this no network, as with `unshare -n`.
"""

import argparse
import ast
import json
import os
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import DHEE, percent, run, temporary_home, write_results


def mutants(file: Path) -> Iterator[tuple[Path, str, str]]:
    """Yield the file, the name of one of its functions, and the text with that function broken."""
    lines = (text := file.read_text()).splitlines(keepends=True)
    for node in ast.walk(ast.parse(text)):
        if (
            isinstance(node, ast.FunctionDef)
            and not lines[(first := node.body[0]).lineno - 1][: first.col_offset].strip()
        ):
            at = min(part.lineno for part in (first, *getattr(first, "decorator_list", ()))) - 1
            yield file, node.name, "".join([*lines[:at], " " * first.col_offset + "return None\n", *lines[at:]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path, help="a folder of sources in a clean checkout")
    parser.add_argument("python", help="one that has pytest, and imports the package from there")
    parser.add_argument("--count", type=int, default=100)
    given, rows = parser.parse_args(), list[dict[str, object]]()
    package = given.package.resolve()
    candidates = [mutant for file in sorted(package.rglob("*.py")) for mutant in mutants(file)]
    random.Random(0).shuffle(candidates)
    with temporary_home():
        os.environ.update(DHEE_NO_DAEMON="1", PYTHONDONTWRITEBYTECODE="1", LC_ALL="C.UTF-8")
        root = Path(run(["git", "rev-parse", "--show-toplevel"], package).decode().strip())
        pytest = ["timeout", "120", given.python, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=no"]
        unbroken = subprocess.run(pytest, cwd=root, capture_output=True, text=True, check=False).stdout
        pytest += [f"--deselect={test}" for test in re.findall(r"(?m)^(?:FAILED|ERROR) ([^\s\[]+)", unbroken)]

        def fails(*tests: str) -> bool:
            return subprocess.run(
                [*pytest, "-x", *tests], cwd=root, capture_output=True, check=False
            ).returncode not in (0, 5)

        assert not fails(), "the tests fail with nothing broken"
        run([DHEE, "code", "index"], root)
        while candidates and len(rows) < given.count:
            file, function, broken = candidates.pop()
            whole = file.read_bytes()
            try:
                file.write_text(broken)
                named = [row["path"] for row in json.loads(run([DHEE, "impact", "--json"], root))["tests"]]
                first = bool(named) and fails(named[0])
                if (five := first or (bool(named[1:]) and fails(*named[1:]))) or fails():
                    path = str(file.relative_to(root))
                    rows.append({"file": path, "function": function, "named": named, "first": first, "five": five})
            finally:
                file.write_bytes(whole)
    print(f"Of {len(rows)} broken functions, the first test file fails for {percent([r['first'] for r in rows])}%,")
    print(f"and one of the first five for {percent([row['five'] for row in rows])}%")
    write_results("breakage", rows)


if __name__ == "__main__":
    main()
