"""Source files: an outline of what they define, through tree-sitter."""

import importlib
import os
import re
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from dhee.router.digests import lines as reading
from dhee.router.digests.output import Output, Reading
from dhee.store.text import plural

if TYPE_CHECKING:
    from tree_sitter import Node

LARGEST_PARSED = 4 << 20

# Each language's endings, and the way that a file of it opens when its name is not known.
LANGUAGES = {
    "python": (".py .pyi", r"(?:async )?def \w+\(.*[:,(]$|class \w+.*:$|from [\w.]+ import |import [\w.]+$"),
    "typescript": (
        ".ts .mts .cts",
        r"(?:export )?(?:declare |interface \w+.* \{|type \w+ = |(?:async )?function \w+\(\w+\??: )",
    ),
    "tsx": (".tsx", "(?!)"),
    "javascript": (
        ".js .mjs .cjs .jsx",
        r"(?:export )?(?:async )?function\*? \w+\(|import .* from ['\"]|const .*require\(",
    ),
    "go": (".go", r"package \w+$|func (?:\(.*\) )?\w+\(.*\{$"),
    "rust": (".rs", r"(?:pub )?(?:fn \w+|struct \w+|use \w+::)|impl\b"),
    "java": (".java", r"(?:package|import) [\w.*]+;|public (?:final )?(?:class|interface) |\s+@Override$"),
    "cpp": (".cpp .cc .cxx .hpp .hh", r"namespace \w+|\s*template ?<|#include <\w+>|\s*(?:public|private):$"),
    "c": (".c .h", r"#include [<\"]|#define \w+"),
    "ruby": (".rb", r"require(?:_relative)? ['\"]|\s*module [A-Z]\w+$|\s*def [\w.?!]+(?:\(.*\))?$"),
    "bash": (".sh .bash", r"#!.*\b(?:ba)?sh\b|\w+\(\) \{$"),
}
_LANGUAGE_OF = {ending: name for name, (endings, _) in LANGUAGES.items() for ending in endings.split()}
_UNPARSED = ".kt .swift .cs .php .scala .dart .ex .exs .lua .zig .hs .ml .pl .r .vue .svelte"
_DEFINITION = re.compile(
    r"(?:function|method|class|interface|enum|struct|trait|module|type_alias|constructor|record|namespace|union"
    r"|generator_function|abstract_class|singleton_method|impl|mod|type|macro)"
    r"(?:_definition|_declaration|_item|_specifier|_spec)|class|module|method|singleton_method|internal_module"
)
_SUPERSETS = {"c": "cpp", "javascript": "typescript"}
_SIGNATURES = ("function_signature", "method_signature", "function_signature_item")
_TOP_LEVEL = (
    r"(?!import |from |use |package |require|const .*require\(|(?:end|fi|done|esac|else)\b)[A-Za-z_]|#define \w+ "
)
_OPENING = r"( {0,4}|\t?)(?:\w+ ){0,4}(?:class|struct|interface|enum|fun|func|function|fn|def|sub|object) "
_FUNCTIONS = ("arrow_function", "function_expression")


class Symbol(NamedTuple):
    name: str  # qualified by the definitions around it, as in Cart.total
    depth: int
    line: int  # the line that has its name
    first: int
    last: int


def is_source(file: str) -> bool:
    ending = os.path.splitext(file)[1].lower()
    return ending in _UNPARSED.split() or ending in _LANGUAGE_OF


def language_of(output: Output) -> str | None:
    if ending := os.path.splitext(output.file)[1].lower():
        return _LANGUAGE_OF.get(ending)
    if output.head and not output.exit_code and re.match(r"#!.*\b(?:ba|da)?sh\b", output.head[0].text):
        return "bash"
    if output.exit_code or not output.head or (output.share(r"\s|[}#]") < 0.4 and not output.file):
        return None
    signs = {name: output.share(opening) * len(output.head) for name, (_, opening) in LANGUAGES.items()}
    best = max(signs, key=signs.__getitem__)
    if signs[best] < 2.5:
        return None
    return _SUPERSETS[best] if best in _SUPERSETS and signs[_SUPERSETS[best]] else best


def symbols(data: bytes, language: str) -> list[Symbol]:
    from tree_sitter import Language, Parser

    grammar = importlib.import_module(f"tree_sitter_{'typescript' if language == 'tsx' else language}")
    pointer = getattr(grammar, f"language_{language}", None) or grammar.language
    pending: list[tuple[Node, tuple[str, ...]]] = [(Parser(Language(pointer())).parse(data).root_node, ())]
    found = []
    while pending:
        node, outer = pending.pop()
        name = _name(node) if _defines(node) else None
        if name and name.text:
            outer = (*outer, name.text.decode(errors="replace"))
            whole = node.parent if node.parent and node.parent.type == "decorated_definition" else node
            rows = (name.start_point[0] + 1, whole.start_point[0] + 1, whole.end_point[0] + 1)
            found.append(Symbol(".".join(outer), len(outer) - 1, *rows))
        pending += [(child, outer) for child in reversed(node.named_children) if child.named_child_count]
    return found


def _defines(node: "Node") -> bool:
    if node.type == "variable_declarator":
        value = node.child_by_field_name("value")
        return value is not None and value.type in _FUNCTIONS
    if node.type in ("declaration", "field_declaration"):  # A header has little but prototypes.
        inner = node.child_by_field_name("declarator")
        while inner and inner.type == "pointer_declarator":
            inner = inner.child_by_field_name("declarator")
        is_local = node.parent is not None and node.parent.type == "compound_statement"
        return inner is not None and inner.type == "function_declarator" and not is_local
    if node.type.endswith("_specifier") and node.child_by_field_name("body") is None:
        return False
    return node.type in _SIGNATURES or bool(_DEFINITION.fullmatch(node.type))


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
