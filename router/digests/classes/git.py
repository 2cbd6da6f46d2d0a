"""git log, diff and status."""

import re
from collections import Counter

from dhee.router.digests import lines as reading
from dhee.router.digests.lines import Line
from dhee.router.digests.output import NEVER, Output, Reading
from dhee.store.text import plural

_COMMITS = 60
_LARGEST_DIFF = 4 << 20  # bytes whose files are counted; the rest is said to be more
_COMMIT = rb"(?m)^(?:\x1b\[[\d;]*m)?commit [0-9a-f]{7,64}\b.*\n(?:\S.*\n)+\r?\n?.*"


def read(output: Output) -> Reading | None:
    first = output.head[0].text
    if re.match(r"commit [0-9a-f]{7,64}\b", first):
        return _log(output)
    if first.startswith(("diff --git ", "diff -", "--- ", "Index: ")) and output.share("@@ ") > 0:
        return _diff(output)
    if first.startswith(("On branch ", "HEAD detached ")) and output.share(r"\t| +\(use ") > 0.5:
        return _status(output)
    if output.share(r"[ MADRCUT?!]{2} \S|## ") > 0.95 and output.share(r"  |\w\w ") < 0.9:
        return _status(output)
    if output.share(r"[*|/\\ ]*(?:[0-9a-f]{7,40} |$)") > 0.95 and output.share(r"\d+ ") < 0.5:
        return Reading("git log", output.head, [-float(n) for n in range(len(output.head))], ["newest first"])
    return None


def _log(output: Output) -> Reading:
    """The newest commits: their ids and subjects, and for the first, who made it and when."""
    commits: list[list[Line]] = []
    total = 0
    for number, data in output.in_whole_lines():
        total += sum(map((b"\n" + data).count, (b"\ncommit ", b"\n\x1b[33mcommit ")))
        done = 0
        for found in re.finditer(_COMMIT, data) if len(commits) < _COMMITS else ():
            number += data.count(b"\n", done, found.start())
            done = found.start()
            commits.append(reading.split(found[0], number))
            if len(commits) == _COMMITS:
                break
    if total == 1 and any(line.text.startswith("diff --git ") for line in output.head):
        return _diff(output)
    lines: list[Line] = []
    scores, needs = [], {}
    for rank, commit in enumerate(commits):
        needs[len(lines) + len(commit) - 1] = len(lines)
        lines += commit
        scores += [NEVER, *[-0.5 - 20.0 * rank] * (len(commit) - 2), -rank]
    return Reading("git log", lines, scores, [f"{plural(total, 'commit')}, newest first"], needs=needs)


def _diff(output: Output) -> Reading:
    """What changed in each file, and then the first changed lines of each."""
    changes: dict[str, Counter[str]] = {}
    lines, scores = [], []
    data = output.start(_LARGEST_DIFF)
    name, in_hunk, previous = "", False, ""
    texts = reading.visible(data).split("\n")
    for number, (text, following) in enumerate(zip(texts, [*texts[1:], ""], strict=True), 1):
        points = NEVER
        if text.startswith("diff ") or (
            text.startswith("--- ") and following.startswith("+++ ") and (in_hunk or not name)
        ):
            name, in_hunk = _file_named(text if text[0] == "d" else following), False
            changes.setdefault(name, Counter())
            points = 1 - len(changes) / 3
        elif text.startswith("@@"):
            in_hunk = True
        elif in_hunk and name and text[:1] in ("+", "-"):
            changes[name][text[0]] += 1
            points = 0.9 - len(changes) / 3 - changes[name].total() / 4 if text[1:].strip() else NEVER
        elif not name and (text.startswith("commit ") or (text.startswith("    ") and not previous)):
            points = 2.0 if number < 8 else NEVER
        if points > -40:
            lines += (quoted := reading.split(text.encode(), number))
            scores += [points] * len(quoted)
        previous = text
    total = sum(changes.values(), Counter[str]())
    largest = sorted(changes.items(), key=lambda item: -item[1].total())[:8]
    more = " in its first 4 MiB" * (len(data) < output.size)
    facts = [f"{plural(len(changes), 'file')} changed{more}, +{total['+']:,} -{total['-']:,}"]
    facts += [f"{name} +{count['+']} -{count['-']}" for name, count in largest if len(changes) > 1]
    return Reading("diff", lines, scores, facts, keeps_spaces=True)


def _file_named(header: str) -> str:
    if header.startswith("+++ "):
        return header[4:].partition("\t")[0].removeprefix("b/")
    return header.rpartition(" b/" if " b/" in header else " ")[2]


def _status(output: Output) -> Reading:
    """The branch, how many files are in each state, and the first of each; conflicts before all."""
    counts: Counter[str] = Counter()
    section = ""
    scores = []
    for line in output.sample.lines:
        short = re.match(r"([ MADRCUT?!]{2}) \S", line.text)
        if short or line.text.startswith("\t"):
            state = f"'{short[1]}'" if short else section
            counts[state] += 1
            scores.append((5 if "nmerged" in state or (short and "U" in state) else 0) - counts[state] / 2)
        else:
            section = line.text.rstrip(":").lower() if line.text.endswith(":") else section
            scores.append(NEVER if line.text.lstrip().startswith("(") or "(use " in line.text[-60:] else 6.0)
    facts = ["; ".join(f"{state}: {count:,}" for state, count in counts.items())] * output.sample.whole
    return Reading("git status", output.sample.lines, scores, facts)
