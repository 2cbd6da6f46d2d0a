"""The lark grammar. Here-documents are cut out first, or their lines would parse as commands."""

import functools
import re
from collections.abc import Iterator

import lark

from dhee.shell.syntax import words
from dhee.shell.syntax.words import WORD
from dhee.store.errors import Unfinished, UsageError
from dhee.store.text import shorten

_GRAMMAR = rf"""
start: _NL* (chain (_end chain)* _end?)?
_end: (";" | _NL) _NL*
chain: stage ((CONDITION | PIPE) _NL* stage)*
stage: (WORD | redirect)+
redirect: REDIRECT WORD

CONDITION.2: "&&" | "||"
PIPE: "|&" | "|"
REDIRECT.2: /&>>?|[0-9]?(?:<<<|<<|>>|>&|>\||<|>)/
WORD: /{WORD}/
_NL: "\n"
%ignore /[ \t]+|\\\n|#[^\n]*/
"""
_PIECES = rf"<<<|(?P<operator><<-?)[ \t]*(?P<mark>{WORD})|{WORD}|#[^\n]*|\\\n|(?P<end>\n)"


@functools.cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr")


def commands(line: str) -> Iterator[tuple[str, list[str], list[tuple[str, str]]]]:
    """Yield each command as the operator before it (`;` if there is none), its words and its redirects."""
    line, documents = _cut_documents(line) if "<<" in line else (line, [])
    try:
        tree = _parser().parse(line)
    except lark.UnexpectedInput as error:
        raise _explain(line, error) from None
    for chain in tree.find_data("chain"):
        operator = ";"
        for part in chain.children:
            if isinstance(part, lark.Tree):
                typed = [str(word) for word in part.children if not isinstance(word, lark.Tree)]
                yield operator, typed, [_redirect(found, documents) for found in part.find_data("redirect")]
            else:
                operator = str(part)


def _redirect(tree: lark.ParseTree, documents: list[str]) -> tuple[str, str]:
    """Return the operator and its target. The target of a here-document is its text."""
    operator, target = map(str, tree.children)
    if operator.lstrip("0123456789") != "<<":
        return operator, target
    if not target.isdecimal() or int(target) >= len(documents):
        raise UsageError("syntax error: `<<` must be followed by the word that ends the here-document")
    return "<<", documents[int(target)]


def _cut_documents(line: str) -> tuple[str, list[str]]:
    """Return the line with each here-document's end mark replaced by its number, and the documents."""
    pieces = re.compile(_PIECES)
    kept: list[str] = []
    documents: list[str] = []
    waiting: list[tuple[str, str]] = []
    position = 0
    while found := pieces.search(line, position):
        if found["operator"]:
            kept += [line[position : found.start()], f"<<{len(documents) + len(waiting)}"]
            waiting.append((found["operator"], found["mark"]))
        else:
            kept.append(line[position : found.end()])
        position = found.end()
        while found["end"] and waiting:
            body, position = _document(line, position, *waiting.pop(0))
            documents.append(body)
    if waiting:
        _document("", 0, *waiting[0])  # No line follows the mark, so this raises Unfinished.
    return "".join(kept) + line[position:], documents


def _document(line: str, start: int, operator: str, typed_mark: str) -> tuple[str, int]:
    """Return the text of the here-document that begins at `start`, and the position after its end mark."""
    mark = words.literal(words.escaped(typed_mark))
    tabs = "\t*" if operator == "<<-" else ""
    end = re.compile(rf"(?m)^{tabs}{re.escape(mark)}$\n?").search(line, start)
    if end is None:
        raise Unfinished(f"syntax error: the here-document has no end; add a line that is only {mark}")
    body = re.sub(r"(?m)^\t+", "", line[start : end.start()]) if tabs else line[start : end.start()]
    return body if mark != typed_mark else words.unquoted_document(body), end.end()


def _explain(line: str, error: lark.UnexpectedInput) -> UsageError:
    at_end = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
    position = len(line) if at_end else error.pos_in_stream or 0
    before, rest = line[:position], line[position:]
    words.refuse_programming(re.split(r"[;\n]", before)[-1].strip().partition(" ")[0])
    if at_end:
        return Unfinished("syntax error: the command ends too early")
    if rest[0] in "'\"":
        return Unfinished(f"syntax error: the quote at {shorten(rest, 30)} is never closed")
    if rest[0] == "(" and before.endswith(("$", "<", ">")):
        return words.unsupported("substitution", f"{before[-1]}(...)")
    if rest[0] in "()":
        return words.unsupported("a subshell", "(...)")
    if rest[0] == "&" and not rest.startswith(("&&", "&>")):
        return words.unsupported("a background job", "&")
    return UsageError(f"syntax error near {shorten(rest, 30) or 'the end of a line'}")
