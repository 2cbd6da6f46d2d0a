"""Source files: an outline of what they define, through tree-sitter."""

import importlib
import os
import re
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from dhee.router.digests import lines as reading
from dhee.router.digests.output import Output, Reading

if TYPE_CHECKING:
    from tree_sitter import Node

LARGEST_PARSED = 4 << 20

# Each language's endings, and the way that a file of it opens when its name is not known.
LANGUAGES = {
    "python": (".py .pyi", r"(?:async )?def \w+\(.*[:,(]$|class \w+.*:$|from [\w.]+ import |import [\w.]+$"),
    "typescript": (".ts .mts .cts", r"(?:export )?(?:interface \w+.* \{|type \w+ = )"),
    "tsx": (".tsx", "(?!)"),
    "javascript": (
        ".js .mjs .cjs .jsx",
        r"(?:export )?(?:async )?function\*? \w+\(|import .* from ['\"]|const .*require\(",
    ),
    "go": (".go", r"package \w+$|func (?:\(.*\) )?\w+\(.*\{$"),
    "rust": (".rs", r"(?:pub )?(?:fn \w+|struct \w+|use \w+::)|impl\b"),
    "java": (".java", r"(?:package|import) [\w.*]+;|public (?:final )?(?:class|interface) "),
    "cpp": (".cpp .cc .cxx .hpp .hh", r"namespace \w+|template ?<|#include <\w+>"),
    "c": (".c .h", r"#include [<\"]|#define \w+"),
    "ruby": (".rb", r"require(?:_relative)? ['\"]|module [A-Z]\w+$"),
    "bash": (".sh .bash", r"#!.*\b(?:ba)?sh\b|\w+\(\) \{$"),
}
_UNPARSED = ".kt .swift .cs .php .scala .dart .ex .exs .lua .zig .hs .ml .pl .r .vue .svelte"
_DEFINITION = (
    r"(?:function|method|class|interface|enum|struct|trait|module|type_alias|constructor|record|namespace|union"
    r"|generator_function|abstract_class|singleton_method|impl|mod|type|macro)"
    r"(?:_definition|_declaration|_item|_specifier|_spec)|class|module|method|singleton_method|internal_module"
)
_FUNCTIONS = ("arrow_function", "function_expression")


class Symbol(NamedTuple):
    name: str  # with those of what it stands in, as in Cart.total
    depth: int
    line: int  # the one that names it
    first: int
    last: int


def is_source(file: str) -> bool:
    ending = os.path.splitext(file)[1].lower()
    return ending in _UNPARSED.split() or any(ending in endings.split() for endings, _ in LANGUAGES.values())


def language_of(output: Output) -> str | None:
    ending = os.path.splitext(output.file)[1].lower()
    if ending:
        return next((name for name, (endings, _) in LANGUAGES.items() if ending in endings.split()), None)
    if output.exit_code or not output.head or (output.share(r"\s|[}#]") < 0.4 and not output.file):
        return None
    signs = {name: output.share(opening) * len(output.head) for name, (_, opening) in LANGUAGES.items()}
    best = max(signs, key=signs.__getitem__)
    return best if signs[best] >= 3 else None


def symbols(data: bytes, language: str) -> list[Symbol]:
    from tree_sitter import Language, Parser

    grammar = importlib.import_module(f"tree_sitter_{'typescript' if language == 'tsx' else language}")
    pointer = getattr(grammar, f"language_{language}", None) or grammar.language
    pending: list[tuple[Node, tuple[str, ...]]] = [(Parser(Language(pointer())).parse(data).root_node, ())]
    defines = re.compile(_DEFINITION).fullmatch
    found = []
    while pending:
        node, outer = pending.pop()
        value = node.child_by_field_name("value") if node.type == "variable_declarator" else None
        bodiless = node.type.endswith("_specifier") and node.child_by_field_name("body") is None
        name = _name(node) if (defines(node.type) and not bodiless) or (value and value.type in _FUNCTIONS) else None
        if name and name.text:
            outer = (*outer, name.text.decode(errors="replace"))
            whole = node.parent if node.parent and node.parent.type == "decorated_definition" else node
            rows = (name.start_point[0] + 1, whole.start_point[0] + 1, whole.end_point[0] + 1)
            found.append(Symbol(".".join(outer), len(outer) - 1, *rows))
        pending += [(child, outer) for child in reversed(node.named_children) if child.named_child_count]
    return found


def _name(node: "Node") -> "Node | None":
    if name := node.child_by_field_name("type" if node.type == "impl_item" else "name"):
        return name
    inner = node.child_by_field_name("declarator")
    while inner and (deeper := inner.child_by_field_name("declarator")):
        inner = deeper
    return inner


def read(output: Output) -> Reading | None:
    language = language_of(output)
    if language is None and not is_source(output.file):
        return None
    data = output.start(LARGEST_PARSED)
    by_number = {line.number: line for line in reading.split(data)}
    if language:
        outline = symbols(reading.visible(data).encode(), language)
    else:  # With no grammar, a definition is a shallow line that has a word for one.
        opening = re.compile(
            r"( {0,4}|\t?)(?:\w+ ){0,4}(?:class|struct|interface|enum|fun|func|function|fn|def|sub|object) "
        )
        matches = ((line, opening.match(line.text)) for line in by_number.values())
        outline = [
            Symbol("", bool(found[1]), line.number, line.number, line.number) for line, found in matches if found
        ]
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
    facts = [f"an outline of {len(outline):,} definitions"]
    return Reading(
        language or "source", [by_number[symbol.line] for symbol in outline], scores, facts, keeps_spaces=True
    )
