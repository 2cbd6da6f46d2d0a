"""Source files: an outline of what they define."""

import os
import re
from collections import Counter

from dhee.memory.code import outlines, roles
from dhee.memory.code.outlines import Symbol
from dhee.router.digests import lines as reading
from dhee.router.digests.output import Output, Reading
from dhee.store.text import plural

LARGEST_PARSED = 4 << 20

# The way that a file of each language opens, for when its name is not known.
LANGUAGES = {
    "python": r"(?:async )?def \w+\(.*[:,(]$|class \w+.*:$|from [\w.]+ import |import [\w.]+$",
    "typescript": r"(?:export )?(?:declare |interface \w+.* \{|type \w+ = |(?:async )?function \w+\(\w+\??: )",
    "tsx": "(?!)",
    "javascript": r"(?:export )?(?:async )?function\*? \w+\(|import .* from ['\"]|const .*require\(",
    "go": r"package \w+$|func (?:\(.*\) )?\w+\(.*\{$",
    "rust": r"(?:pub )?(?:fn \w+|struct \w+|use \w+::)|impl\b",
    "java": r"(?:package|import) [\w.*]+;|public (?:final )?(?:class|interface) |\s+@Override$",
    "cpp": r"namespace \w+|\s*template ?<|#include <\w+>|\s*(?:public|private):$",
    "c": r"#include [<\"]|#define \w+",
    "ruby": r"require(?:_relative)? ['\"]|\s*module [A-Z]\w+$|\s*def [\w.?!]+(?:\(.*\))?$",
    "bash": r"#!.*\b(?:ba)?sh\b|\w+\(\) \{$",
}
_SUPERSETS = {"c": "cpp", "javascript": "typescript"}
_TOP_LEVEL = (
    r"(?!import |from |use |package |require|const .*require\(|(?:end|fi|done|esac|else)\b)[A-Za-z_]|#define \w+ "
)
_OPENING = r"( {0,4}|\t?)(?:\w+ ){0,4}(?:class|struct|interface|enum|fun|func|function|fn|def|sub|object) "


def language_of(output: Output) -> str | None:
    if os.path.splitext(output.file)[1]:
        return roles.language_of(output.file)
    if output.head and not output.exit_code and re.match(r"#!.*\b(?:ba|da)?sh\b", output.head[0].text):
        return "bash"
    if output.exit_code or not output.head or (output.share(r"\s|[}#]") < 0.4 and not output.file):
        return None
    signs = {name: output.share(opening) * len(output.head) for name, opening in LANGUAGES.items()}
    best = max(signs, key=signs.__getitem__)
    if signs[best] < 2.5:
        return None
    return _SUPERSETS[best] if best in _SUPERSETS and signs[_SUPERSETS[best]] else best


def symbols(data: bytes, language: str) -> list[Symbol]:
    return [symbol for symbol in outlines.parse(data, language).symbols if symbol.sort != "constant"]


def read(output: Output) -> Reading | None:
    language = language_of(output)
    if language is None and not roles.is_program(output.file):
        return None
    data = output.start(LARGEST_PARSED)
    by_number = {line.number: line for line in reading.split(data)}
    if language:
        outline = symbols(reading.visible(data).encode(), language)
    else:  # With no grammar, a definition is a barely indented line with a keyword such as `class`.
        matches = ((number, re.match(_OPENING, line.text)) for number, line in by_number.items())
        outline = [Symbol("", bool(found[1]), number, number, number) for number, found in matches if found]
    outline = [symbol for symbol in outline if symbol.line in by_number]
    if not outline:
        return None
    siblings: Counter[str] = Counter()
    scores = []
    for symbol in outline:
        owner, _, name = symbol.name.rpartition(".")
        siblings[owner] += 1
        private = name.startswith("_") and name != "__init__"
        scores.append(
            -2 * symbol.depth - 1.5 * private - siblings[owner] / 20 + min(symbol.last - symbol.first, 200) / 200
        )
    lines = [by_number[symbol.line] for symbol in outline]
    # A script has few definitions. If room is left, it goes to the other statements at the margin.
    defined = {symbol.line for symbol in outline}
    rest = [line for line in by_number.values() if line.number not in defined and re.match(_TOP_LEVEL, line.text)]
    scores += [-50.0 - index for index in range(len(rest))]
    facts = [f"an outline of {plural(len(outline), 'definition')}"]
    return Reading(language or "source", [*lines, *rest], scores, facts, keeps_spaces=True)
