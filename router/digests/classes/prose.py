"""Markdown, and the report of a sub-agent."""

import re

from dhee.router.digests.lines import visible
from dhee.router.digests.output import NEVER, Output, Reading
from dhee.store.text import plural

_LARGEST_PARSED = 1 << 20
_REFERENCE = r"(?<![\w/.:-])((?:[\w.~-]*/)*[\w-]+\.[A-Za-z]\w{0,4}:\d+|(?:[\w.~-]*/)+[\w-]+\.[A-Za-z]\w{0,4})\b"
_TROUBLE = r"(?i)\b(?:error|exception|fail(?:s|ed|ure)?|bug|broken|cannot|could not|root cause|missing)\b|\w+Error\b"


def read(output: Output) -> Reading | None:
    named = output.file.lower().endswith((".md", ".mdc", ".mdx", ".markdown"))
    sections = round(output.share(r"#{2,4} \w") * len(output.head)) + 2 * bool(re.match(r"# \w", output.head[0].text))
    looks_so = sections >= 3 and output.share(r"#|[-*|>`]|\d+\. |[\w`]\S* \S+ \w") > 0.6
    return outline(output) if named or (looks_so and not output.file and not output.exit_code) else None


def headings(text: str) -> dict[int, int]:
    """Map the line number of each heading to its level."""
    from markdown_it import MarkdownIt

    from dhee.memory.text.markdown import front_matter

    matter = front_matter(text)
    tokens = MarkdownIt("commonmark").disable("inline").parse(matter.body)
    return {matter.lines + t.map[0] + 1: int(t.tag[1]) for t in tokens if t.type == "heading_open" and t.map}


def outline(output: Output) -> Reading:
    """Prefer the headings, and then the first line under each."""
    levels = headings(visible(output.start(_LARGEST_PARSED)))
    scores, under, fenced = [], 2, False
    for line in output.sample.lines:
        fenced = line.number not in levels and fenced != line.text.lstrip().startswith(("```", "~~~"))
        if line.number in levels:
            scores.append(-float(levels[line.number]))
        else:
            is_text = re.search(r"\w.*\w", line.text) and not fenced
            scores.append(-under - 2 - len(scores) / 1000 if is_text else NEVER)
        under = levels.get(line.number, under + 3)
    return Reading("markdown", output.sample.lines, scores, [plural(len(levels), "heading")])


def report(output: Output) -> Reading:
    """Prefer a report's headings, its lines that name files or errors, and its first and last lines."""
    levels, lines = headings(visible(output.start(_LARGEST_PARSED))), output.sample.lines
    references: dict[str, None] = {}
    scores, under_heading = [], False
    for index, line in enumerate(lines):
        named = [found for found in re.findall(_REFERENCE, line.text) if found not in references]
        references |= dict.fromkeys(named)
        is_heading = line.number in levels or bool(re.fullmatch(r"\*\*[^*]+\*\*:?", line.text))
        points = 3 * is_heading + 1.5 * bool(named) + 2.5 * bool(re.search(_TROUBLE, line.text))
        points += under_heading + 2 * (index in (0, len(lines) - 1)) - len(line.text) / 200
        scores.append(points if re.search(r"\w\w", line.text) and not line.text.startswith("```") else NEVER)
        under_heading = is_heading
    shown = ", ".join(list(references)[:10]) + (", …" if len(references) > 10 else "")
    facts = [f"{plural(len(references), 'file reference')}: {shown}"] if references else []
    return Reading("report", lines, scores, facts)
