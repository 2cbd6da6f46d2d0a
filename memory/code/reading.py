"""Reading one file into what the index keeps of it. No line of the file is kept."""

import json
import math
import re
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from dhee.memory.code import http_routes, imports, outlines, roles, words
from dhee.memory.code.http_routes import Route
from dhee.memory.code.outlines import Parsed, Symbol
from dhee.store.code_index import Reading
from dhee.store.text import decode, is_text

# The first letter of a term says of what sort it is. The value of its posting is a count, or else a line.
WORD = "w"  # a word of the text, with its count
USE = "u"  # an identifier in code, outside comments and strings, with the first line that has it
DEFINITION = "d"  # the short name of a definition, with its line
MODULE = "m"  # what is imported: the module's key, a space, and the module
TAKEN = "t"  # a name, a space, and the module that it is from; 1 if an import takes it, 0 if it is `module.name`

_GENERATED = rb"(?im)^\W*(?:.*@generated|(?:code|this file (?:is|was)|auto(?:matically)?)[ -]?generated\b)"


class Outline(NamedTuple):
    symbols: list[Symbol]
    routes: list[Route]

    @classmethod
    def of(cls, stored: str) -> "Outline":
        symbols, routes = json.loads(stored or "[[], []]")
        return cls([Symbol(*fields) for fields in symbols], [Route(*fields) for fields in routes])


def why_not(path: str, data: bytes) -> str:
    """Why a file is left out, if it is."""
    if not is_text(data):
        return "binary"
    if "." not in path.rpartition("/")[2] and not path.endswith("file") and not data.startswith(b"#!"):
        return "no script"
    if re.search(_GENERATED, data[:800]):
        return "generated"
    return "minified" if len(data) > 2000 + 300 * data.count(b"\n") else ""


def role_by_content(path: str, role: str, data: bytes) -> str:
    """In Python, a `tests.py` among the sources may be one of them."""
    is_in_doubt = path.rpartition("/")[2] == "tests.py" and not roles.is_among_tests(path)
    return "source" if is_in_doubt and not re.search(rb"(?i)assert|unittest|pytest|TestCase", data) else role


def read(path: str, data: bytes) -> Reading:
    text, language = decode(data), roles.language_of(path)
    counts = words.counted(Counter(re.findall(r"\w+", text)))
    terms = {WORD + word: count for word, count in counts.items()}
    parsed = outlines.parse(text.encode(), language) if language else Parsed([], [], text.encode())
    code = parsed.code.decode(errors="replace")
    if roles.is_program(path):
        terms |= _uses(code)
    usable = [symbol for symbol in parsed.symbols if symbol.can_be_used]
    terms |= {DEFINITION + symbol.short_name: symbol.line for symbol in reversed(usable)}
    terms |= {f"{TAKEN}{name} {module}": 0 for name, module in imports.qualified(code, parsed.imports, language or "")}
    for statement in parsed.imports:
        modules, names = imports.read(statement, language or "")
        terms |= {f"{MODULE}{imports.key_of(module)} {module}": 1 for module in modules}
        terms |= {f"{TAKEN}{name} {modules[0]}": 1 for name in names if modules}
    outline = Outline(parsed.symbols, http_routes.read(text) if language else [])
    norm = math.sqrt(sum((1 + math.log(count)) ** 2 for count in counts.values()))
    return Reading(len(text.splitlines()), counts.total(), norm or 1.0, json.dumps(outline), terms)


def _uses(code: str) -> dict[str, int]:
    tokens = re.findall(r"[^\W\d]\w+|\n", code)
    lines = list(accumulate(map("\n".__eq__, tokens), initial=1))[:-1]
    first = dict(zip(reversed(tokens), reversed(lines), strict=True))
    return {USE + name: line for name, line in first.items() if name != "\n" and len(name) < 100}
