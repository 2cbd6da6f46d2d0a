"""What a source file defines and imports, through tree-sitter."""

import importlib
import re
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query

_DEFINITION = (
    r"(?:function|method|class|interface|enum|struct|trait|module|type_alias|constructor|record|namespace|union"
    r"|generator_function|abstract_class|singleton_method|impl|mod|type|macro)"
    r"(?:_definition|_declaration|_item|_specifier|_spec)|class|module|method|singleton_method|internal_module"
    r"|(?:function|method)_signature(?:_item)?"
)
_FUNCTIONS = ("arrow_function", "function_expression")
_PROSE = r"(?:line_|block_)?comment|(?:\w*string\w*|heredoc)_(?:content|fragment)|jsx_text"
_SCRIPT = """
    (variable_declarator value: [(arrow_function) (function_expression)]) @definition
    (assignment_expression left: (member_expression) right: [(arrow_function) (function_expression)]) @definition
    (program (_ (variable_declarator name: (identifier) @constant)))
    (export_statement (_ (variable_declarator name: (identifier) @constant)))
    [(import_statement) (export_statement source: (_))] @import
    (variable_declarator value: (call_expression function: (identifier) @_name (#eq? @_name "require"))) @import
    (call_expression function: (import)) @import"""
_TYPED = _SCRIPT + " (public_field_definition value: (arrow_function)) @definition"
_C = """
    [(declaration) (field_declaration)] @definition
    (preproc_def name: (_) @constant) (preproc_function_def name: (_) @constant) (preproc_include) @import"""
# What each grammar has beyond the kinds of node that _DEFINITION and _PROSE name.
_PATTERNS = {
    "python": """(module (expression_statement (assignment left: (identifier) @constant)))
        [(import_statement) (import_from_statement)] @import""",
    "javascript": _SCRIPT + " (field_definition value: (arrow_function)) @definition",
    "typescript": _TYPED,
    "tsx": _TYPED,
    "go": """(source_file (_ [(const_spec name: (_) @constant) (var_spec name: (_) @constant)]))
        (var_spec_list (var_spec name: (_) @constant)) (import_spec) @import""",
    "rust": "[(const_item name: (_) @constant) (static_item name: (_) @constant)] (use_declaration) @import",
    "java": """(field_declaration (modifiers "static") (variable_declarator name: (_) @constant))
        (import_declaration) @import""",
    "c": _C,
    "cpp": _C,
    "ruby": """(assignment left: (constant) @constant)
        (call method: (identifier) @_name (#match? @_name "^require(_relative)?$")) @import""",
    "bash": """(command name: (command_name) @_name (#match? @_name "^(source|[.])$")) @import""",
}


class Symbol(NamedTuple):
    name: str  # qualified by the definitions around it, as in Cart.total
    depth: int
    line: int  # the line that has its name
    first: int
    last: int
    # A "block" adds to something that is defined elsewhere, as Rust's `impl` does. A "local" is inside a function.
    sort: Literal["function", "type", "constant", "block", "local"] = "function"

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2].rpartition("::")[2]

    @property
    def can_be_used(self) -> bool:
        return self.sort not in ("block", "local")


class Parsed(NamedTuple):
    symbols: list[Symbol]
    imports: list[str]  # the text of each statement
    code: bytes  # without comments and the insides of strings, on the same lines


@cache
def _grammar(language: str) -> "tuple[Language, Query]":
    from tree_sitter import Language, Query

    module = importlib.import_module(f"tree_sitter_{'typescript' if language == 'tsx' else language}")
    grammar = Language((getattr(module, f"language_{language}", None) or module.language)())
    named = (
        n for n in range(grammar.node_kind_count) if grammar.node_kind_is_named(n) and grammar.node_kind_is_visible(n)
    )
    kinds = {grammar.node_kind_for_id(number) or "" for number in named}
    patterns = [f"({kind}) @definition" for kind in kinds if re.fullmatch(_DEFINITION, kind)]
    patterns += [f"({kind}) @prose" for kind in kinds if re.fullmatch(_PROSE, kind) and language != "bash"]
    return grammar, Query(grammar, " ".join([*patterns, _PATTERNS[language]]))


def parse(data: bytes, language: str) -> Parsed:
    from tree_sitter import Parser, QueryCursor

    grammar, query = _grammar(language)
    found = QueryCursor(query).captures(Parser(grammar).parse(data).root_node)
    pieces, end = [], 0
    for start, stop in sorted(node.byte_range for node in found.get("prose", ())):
        if start >= end:
            pieces += [data[end:start], b" " + b"\n" * data.count(b"\n", start, stop)]
            end = stop
    imports = sorted(found.get("import", ()), key=lambda node: node.start_byte)
    symbols = _symbols(found.get("definition", []), found.get("constant", []))
    return Parsed(symbols, [_text(node) for node in imports], b"".join([*pieces, data[end:]]))


def _symbols(definitions: "list[Node]", constants: "list[Node]") -> list[Symbol]:
    named = {name: name.parent or name for name in constants}
    named = {name: node for name, node in named.items() if not re.match(rb"\w+ *= *require\(", node.text or b"")}
    named |= {name: node for node in definitions if _defines(node) and (name := _name(node))}
    found, around = list[Symbol](), list[tuple[int, Symbol]]()
    for name, node in sorted(
        named.items(), key=lambda pair: (pair[1].start_byte, -pair[1].end_byte, pair[0].start_byte)
    ):
        while around and around[-1][0] <= node.start_byte:
            around.pop()
        outer = around[-1][1] if around else None
        whole = node.parent if node.parent and node.parent.type == "decorated_definition" else node
        rows = (name.start_point[0] + 1, whole.start_point[0] + 1, whole.end_point[0] + 1)
        holder = outer.name if outer else _receiver(node)
        symbol = Symbol(f"{holder}.{_text(name)}" if holder else _text(name), len(around), *rows, _sort(node))
        if symbol.sort != "constant":
            is_local = outer and outer.sort in ("function", "local")
            around.append((node.end_byte, symbol := symbol._replace(sort="local") if is_local else symbol))
        if name.text:
            found.append(symbol)
    return found


def _receiver(node: "Node") -> str:
    """The type of a method of Go."""
    receiver = node.child_by_field_name("receiver")
    found = re.search(r"(\w+)(?:\[.*\])?\s*\)$", _text(receiver)) if receiver else None
    return found[1] if found else ""


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _sort(node: "Node") -> Literal["function", "type", "constant", "block"]:
    value = node.child_by_field_name("right" if node.type == "assignment_expression" else "value")
    if node.type in ("declaration", "field_declaration") or (value and value.type in _FUNCTIONS):
        return "function"
    if not re.fullmatch(_DEFINITION, node.type):
        return "constant"
    if re.match("impl|mod_|namespace", node.type):
        return "block"
    return "function" if re.search("function|method|constructor|macro", node.type) else "type"


def _defines(node: "Node") -> bool:
    if node.type in ("declaration", "field_declaration"):  # A header has little but prototypes.
        inner = node.child_by_field_name("declarator")
        while inner and inner.type == "pointer_declarator":
            inner = inner.child_by_field_name("declarator")
        is_local = node.parent is not None and node.parent.type == "compound_statement"
        return inner is not None and inner.type == "function_declarator" and not is_local
    return not node.type.endswith("_specifier") or node.child_by_field_name("body") is not None


def _name(node: "Node") -> "Node | None":
    if node.type == "assignment_expression":  # as in `exports.total = function`
        return node.children[0].child_by_field_name("property")
    if name := node.child_by_field_name({"impl_item": "type", "field_definition": "property"}.get(node.type, "name")):
        return name
    inner = node.child_by_field_name("declarator")
    while inner and (deeper := inner.child_by_field_name("declarator")):
        inner = deeper
    return inner
