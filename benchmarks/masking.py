"""Masking: against the rules of gitleaks, and over real tool calls that hold no keys."""

import argparse
import random
import re
import time
import tomllib
from collections import Counter
from importlib import import_module
from pathlib import Path
from typing import Any

from harness import load, percent, write_results

from dhee.memory.text import secrets

SAMPLES = 20  # for each rule
LETTERS = [chr(code) for code in range(32, 127)]
NO_SECRET = r"-id$|pub(lic)?-|pkcs12"  # rules for what is public, or for a file's name
# The standard library has no public way to walk a pattern.
_parser, _compiler = import_module("re._parser"), import_module("re._compiler")


def made_up(parsed: Any, chance: random.Random) -> str:
    """A random text that a parsed pattern matches. What is optional is mostly left out."""
    text = ""
    for operation, argument in parsed:
        match str(operation):
            case "LITERAL":
                text += chr(argument)
            case "IN" | "ANY" | "NOT_LITERAL":
                fits = _compiler.compile(_parser.SubPattern(parsed.state, [(operation, argument)])).match
                letters = list(filter(fits, LETTERS)) or ["\n"]
                text += chance.choice([letter for letter in letters if letter.isalnum()] or letters)
            case "BRANCH":
                text += made_up(chance.choice(argument[1]), chance)
            case "SUBPATTERN":
                text += made_up(argument[3], chance)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = argument
                count = max(least, min(most, 24)) if least and len(inner) == 1 else least
                text += "".join(made_up(inner, chance) for _ in range(count))
    return text


def examples(rule: dict[str, Any], chance: random.Random) -> list[tuple[str, str]]:
    """Texts with their secrets. A rule that goes by a vendor's name gets the variable that a user would write."""
    pattern = rule["regex"].replace("[[:alnum:]]", "[A-Za-z0-9]").replace(r"\z", "$")
    if "(?i)" in pattern:  # Python accepts this flag only at the start.
        pattern = "(?i)" + pattern.replace("(?i)", "")
    found = []
    for _ in range(SAMPLES):
        text = made_up(_parser.parse(pattern), chance)
        if match := re.search(pattern, text):
            secret = next(filter(None, match.groups()), match[0])
            is_by_name = r"(?:=|>|:{1,3}=|" in pattern
            found.append((f"{rule['id'].upper().replace('-', '_')}={secret}" if is_by_name else text, secret))
    return found


def against_rules(file: Path) -> None:
    chance, hidden = random.Random(0), {}
    for rule in tomllib.loads(file.read_text())["rules"]:
        if not re.search(NO_SECRET, rule["id"]) and (cases := examples(rule, chance)):
            hidden[rule["id"]] = [secret not in secrets.mask(text) for text, secret in cases]
    missed = {name: outcomes for name, outcomes in hidden.items() if sum(outcomes) < 0.9 * len(outcomes)}
    every = [outcome for outcomes in hidden.values() for outcome in outcomes]
    print(f"{percent(every)}% of {len(every):,} made-up secrets are masked, for {len(hidden)} rules")
    print(f"{len(missed)} rules are under 90%:", ", ".join(f"{name} {percent(o)}" for name, o in missed.items()))


def over_episodes(file: Path) -> None:
    events = [event for episode in load(file) for event in episode["events"]]
    texts = [(event[part], part == "output") for event in events for part in ("input", "output") if event.get(part)]
    started, found = time.perf_counter(), Counter[tuple[str, str]]()
    for text, is_output in texts:
        for start, end in secrets.find(text, is_output=is_output):
            found[text[max(0, start - 60) : start].rpartition("\n")[2], text[start:end]] += 1
    seconds, size = time.perf_counter() - started, sum(len(text) for text, _ in texts)
    print(f"{found.total()} values ({len(found)} distinct) are masked in {len(texts):,} inputs and outputs", end=" ")
    print(f"of {size / 1e6:.0f} MB, at {size / 1e6 / seconds:.1f} MB a second")
    write_results("masking", [{"before": before, "masked": value, "times": n} for (before, value), n in found.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("rules", "episodes"))
    parser.add_argument("file", type=Path, help="config/gitleaks.toml of gitleaks' repository, or episodes")
    arguments = parser.parse_args()
    (against_rules if arguments.what == "rules" else over_episodes)(arguments.file)


if __name__ == "__main__":
    main()
