"""Matches of a search, and lists of files."""

import os
import re
from collections import Counter

from dhee.router.digests.output import NEVER, Output, Reading
from dhee.store.text import plural

_MATCH = r"([^\s:]*[./][^:]{0,200}?):(?!//)"
_LONG = r"[-dlbcps][-rwxsStT]{9}[.+@]? +\d+ (?:\S+ +){6}(.+)"
_BRANCH = r"(?:[│|\xa0 ]{4})*(?:[├└]── |[|`]-- )(.+)"
_DIAGNOSTIC = r"\S+:\d+(?::\d+)?: (?:error|warning|note|[A-Z]+\d+)\b"


def read(output: Output) -> Reading | None:
    searched = re.search(r"(?:^|[ |])(?:[ef]?grep|rg|ag|ack) [^|]*$", output.command)
    numbered = output.share(r"[^\s:]+[:-]\d+[:-]|--$") > 0.9 and output.share(r"[^\s:]*[./][^\s:]*:\d+:") > 0.1
    if (searched and output.share(_MATCH) > 0.1) or (
        numbered and output.share(_DIAGNOSTIC) < 0.2 and not output.exit_code
    ):
        return _matches(output)
    if searched and output.share(r"\d+[:-]|--$") > 0.9:
        return Reading("grep", output.head, [-float(n) for n in range(len(output.head))])
    listed = re.match(r"(?:cd \S+ && )?(?:ls|find|tree|fd|git ls-files)\b[^|;&]*$", output.command)
    if listed or output.share(rf"{_LONG}|{_BRANCH}|total \d|\S+:$|[\w.@~/+-]*[A-Za-z][./][\w.@~/+-]+$") > 0.9:
        return _listing(output)
    return None


def _matches(output: Output) -> Reading:
    """How many in each file, and the first of every file before the second of any."""
    files: Counter[bytes] = Counter()
    for _, data in output.in_whole_lines():
        files.update(re.findall(rb"(?m)^(?!e?grep: |rg: )((?:(?!-\d+-)[^:\n]){1,300}):", data))
    seen: Counter[str] = Counter()
    lines = output.sample.lines[:3000]
    scores = []
    for line in lines:
        found = re.match(_MATCH, line.text)
        if found is None or re.search(r"-\d+-", found[1]):
            scores.append(NEVER)
            continue
        seen[found[1]] += 1
        defines = re.search(
            r":\s*(?:(?:export|pub|async) )*(?:def|class|function|func|fn|struct|interface) (\w+)", line.text
        )
        scores.append(
            2.5 * bool(defines and defines[1] in output.command)
            - seen[found[1]]
            - len(seen) / 1000
            - len(line.text) / 400
        )
    most = ", ".join(f"{name.decode(errors='replace')} {count:,}" for name, count in files.most_common(3))
    facts = [f"{plural(files.total(), 'matching line')} in {plural(len(files), 'file')}; most in {most}"]
    return Reading("grep", lines, scores, facts)


def _listing(output: Output) -> Reading:
    """What kinds of file there are and where, and the shallowest entries."""
    lines = output.sample.lines
    named = [re.match(_LONG, line.text) or re.match(_BRANCH, line.text) for line in lines]
    names = [found[1].partition(" -> ")[0] if found else line.text for found, line in zip(named, lines, strict=True)]
    endings = Counter(os.path.splitext(name)[1] for name in names if name[-1:].isalpha())
    common = len(os.path.commonprefix(names[1:]).rpartition("/")[0])  # noqa: RUF071
    folders = Counter(name[common:].lstrip("/").partition("/")[0] for name in names if "/" in name[common + 1 :])
    part = "" if output.sample.whole else " (of a sample)"
    facts = [
        f"{title}{part}: " + ", ".join(f"{key} {count:,}" for key, count in counts.most_common(7) if key)
        for title, counts in (("by ending", endings), ("by folder", folders))
        if any(counts)
    ]
    siblings: Counter[str] = Counter()
    scores = []
    for line, name, found in zip(lines, names, named, strict=True):
        depth = name.count("/") + (found.start(1) // 4 if found and found.re.pattern == _BRANCH else 0)
        siblings[os.path.dirname(name)] += 1
        scores.append(-depth - siblings[os.path.dirname(name)] / 20 + 3 * bool(re.match(r"\d+ director", line.text)))
    return Reading("listing", lines, scores, facts)
