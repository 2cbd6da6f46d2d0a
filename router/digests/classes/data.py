"""JSON, JSON Lines and CSV: their shape, and samples."""

import csv
import io
import json
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from dhee.memory.text.secrets import mask
from dhee.router.digests import lines as reading
from dhee.router.digests.output import NEVER, Output, Reading
from dhee.store.text import plural, shorten

_LARGEST_PARSED = 8 << 20
_SAMPLED = 200  # records, or items of a list
_FIELDS = 12
_ROWS = 8  # quoted from the top of a table
_JSON_LINES = 40
_TYPES = {str: "text", int: "number", float: "number", bool: "boolean", type(None): "null"}


def read(output: Output) -> Reading | None:
    if output.head[0].text.lstrip()[:1] in ("{", "["):
        return _json_lines(output) or _json(output)
    return _table(output)


def _shape(values: Sequence[Any], depth: int) -> str:
    """Describe the shape that these values share. A field that some of them lack is marked `?`."""
    objects, lists = ([value for value in values if isinstance(value, kind)] for kind in (dict, list))
    shapes = list(dict.fromkeys(_TYPES[type(value)] for value in values if type(value) in _TYPES))
    if objects:
        keys = list(dict.fromkeys(key for found in objects for key in found))
        fields = []
        for key in keys[:_FIELDS] if depth else ():
            held = [found[key] for found in objects if key in found]
            fields.append(f"{shorten(key, 40)}{'?' if len(held) < len(objects) else ''}: {_shape(held, depth - 1)}")
        if len(fields) < len(keys):
            fields.append(plural(len(keys), "key"))
        shapes.append("{" + ", ".join(fields) + "}")
    if lists:
        items = [item for found in lists for item in found[:_SAMPLED]][:_SAMPLED]
        length = f"{len(lists[0]):,} × " if len(lists) == 1 and items else ""
        shapes.append(f"[{length}{_shape(items, depth) if items else ''}]")
    return "|".join(shapes)


def _described(values: Sequence[Any]) -> str:
    shapes = (_shape(values, depth) for depth in (4, 3, 2, 1))
    return next((shape for shape in shapes if len(shape) <= 420), None) or shorten(_shape(values, 1), 420)


def _abridged(value: Any, depth: int = 4) -> str:
    """Write the value as JSON, with only the first item of each list."""
    if isinstance(value, dict) and value:
        fields = [f"{_abridged(key)}: {_abridged(value[key], depth - 1)}" for key in islice(value, depth and _FIELDS)]
        return "{" + ", ".join([*fields, "…"] if len(fields) < len(value) else fields) + "}"
    if isinstance(value, list) and value:
        return f"[{_abridged(value[0], depth)}{', …' if len(value) > 1 else ''}]"
    return json.dumps(shorten(mask(value), 80) if isinstance(value, str) else value, ensure_ascii=False)


def _json_lines(output: Output) -> Reading | None:
    texts = [text for text in reading.visible(output.start(1 << 20)).split("\n", _SAMPLED + 1)[:-1] if text.strip()]
    try:
        records = [json.loads(text) for text in texts]
    except (ValueError, RecursionError):
        return None
    if len(records) < 2:
        return None
    facts = [f"records of the shape {_described(records)}"]
    lines = output.sample.lines
    failed = re.compile(r'(?i)"(?:level|severity|status|action|event|outcome|result)": ?"(?:error|fatal|critical|fail)')
    failures = {index for index, line in enumerate(lines) if failed.search(line.text)}
    scores = [0.5 if index in failures else -min(index, len(lines) - index - 0.5) for index in range(len(lines))]
    return Reading("jsonl", lines, scores, facts)


def _json(output: Output) -> Reading | None:
    text = reading.visible(output.start(_LARGEST_PARSED))
    try:
        value = json.loads(text if output.size <= _LARGEST_PARSED else _closed(text[: 1 << 20]))
        part = "" if output.size <= _LARGEST_PARSED else " of its first MiB"
        facts = [f"shape{part}: {_described([value])}"]
        if len(output.head) == 1:  # The JSON is one long line, so a sample says more than a clipped quote.
            return Reading("json", [], [], [*facts, f"sample: {shorten(_abridged(value), 560)}"])
    except (ValueError, RecursionError):
        return None
    lines = output.sample.lines
    margin = re.match(r"\s*", lines[1].text)
    # Top-level fields, such as an error or the next page, are quoted even if they come after a long list.
    outermost = re.compile(rf'{margin[0] if margin else ""}"').match
    scores = [
        -index / len(lines) if outermost(line.text) else -index - 1.0 if index < _JSON_LINES else NEVER
        for index, line in enumerate(lines)
    ]
    needs = {index: index - 1 for index in range(1, min(len(lines), _JSON_LINES)) if not outermost(lines[index].text)}
    return Reading("json", lines, scores, facts, keeps_spaces=True, needs=needs)


def _closed(start: str) -> str:
    """Make the start of a JSON text valid: cut it at its last comma, and close its brackets."""
    closers, cut = "", (0, "")
    for token in re.finditer(r'"(?:[^"\\]++|\\.)*+(?:"|\\?$)|[\[\]{},]', start):
        if token[0] in ("[", "{"):
            closers = {"[": "]", "{": "}"}[token[0]] + closers
        elif token[0] in ("]", "}"):
            closers = closers[1:]
        elif token[0] == ",":
            cut = token.start(), closers
    return start[: cut[0]] + cut[1]


def _table(output: Output) -> Reading | None:
    texts = [line.text + "\n" for line in output.head[:_SAMPLED]]
    named = output.file.lower().endswith((".csv", ".tsv"))
    for delimiter in ",\t;":
        try:
            header, *rows = csv.reader(texts, delimiter=delimiter)
        except csv.Error:
            continue
        are_names = all(re.fullmatch(r"[^\d\s][^:]{0,60}|", name.strip()) for name in header)
        is_header = are_names and len(set(header)) == len(header)
        even = sum(len(row) == len(header) for row in rows) >= 0.9 * len(rows)
        if len(header) > 1 and (named or (is_header and len(rows) > 3 and even and not output.exit_code)):
            columns = [f"{name}: {_column([row[n] for row in rows if len(row) > n])}" for n, name in enumerate(header)]
            title = f"{_rows(output, delimiter)}{plural(len(header), 'column')}"
            lines = output.head[: 1 + _ROWS]
            scores = [-float(index) for index in range(len(lines))]
            return Reading("csv", lines, scores, [shorten(f"{title}: {', '.join(columns)}", 420)], keeps_spaces=True)
    return None


def _rows(output: Output, delimiter: str) -> str:
    """Return a text such as "12 rows of ". The table is parsed, since a quoted cell may span several lines."""
    if output.size > _LARGEST_PARSED:
        return ""
    text = io.StringIO(output.start(output.size).decode(errors="replace"), newline="")
    try:
        return plural(sum(map(bool, csv.reader(text, delimiter=delimiter))) - 1, "row") + " of "
    except csv.Error:
        return ""


def _column(cells: list[str]) -> str:
    filled = [cell.strip() for cell in cells if cell.strip()]
    for kind, pattern in (("number", r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?"), ("date", r"\d{4}-\d\d-\d\d.*")):
        if filled and all(re.fullmatch(pattern, cell) for cell in filled):
            return kind
    return "text" if filled else "empty"
