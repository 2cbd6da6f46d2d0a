"""The lark grammar. Here-documents are cut out first, or their lines would parse as commands."""

import functools
import re

import lark

from dhee.shell.syntax import words
from dhee.shell.syntax.script import WORD, Pipeline, Redirect, Stage
from dhee.store.errors import Unfinished, UsageError
from dhee.store.text import shorten

_GRAMMAR = rf"""
start: _NL* (chain (_end chain)* _end?)?
_end: (";" | _NL) _NL*
chain: pipeline (CONDITION _NL* pipeline)*
pipeline: stage (PIPE _NL* stage)*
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


def parse(line: str) -> list[Pipeline]:
    line, documents = _cut_documents(line) if "<<" in line else (line, [])
    try:
        tree = _parser().parse(line)
    except lark.UnexpectedInput as error:
        raise _explain(line, error) from None
    script = []
    for chain in tree.find_data("chain"):
        condition = ";"
        for part in chain.children:
            if isinstance(part, lark.Tree):
                script.append(Pipeline(condition, _stages(part, documents)))
            else:
                condition = str(part)
    return script


def _stages(pipeline: lark.ParseTree, documents: list[str]) -> list[Stage]:
    stages: list[Stage] = []
    for part in pipeline.children:
        if isinstance(part, lark.Tree):
            typed = [str(word) for word in part.children if not isinstance(word, lark.Tree)]
            redirects = [Redirect(*map(str, found.children)) for found in part.find_data("redirect")]
            stages.append(Stage(typed, [_with_document(redirect, documents) for redirect in redirects]))
        elif part == "|&":
            stages[-1].redirects.append(Redirect("2>&", "1"))
    return stages


def _with_document(redirect: Redirect, documents: list[str]) -> Redirect:
    if redirect.operator.lstrip("0123456789") != "<<":
        return redirect
    if not redirect.target.isdecimal() or int(redirect.target) >= len(documents):
        raise UsageError("syntax error: `<<` must be followed by the word that ends the here-document")
    return Redirect("<<", documents[int(redirect.target)])


def _cut_documents(line: str) -> tuple[str, list[str]]:
    """The line with each here-document's end mark replaced by its number, and the documents."""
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
        _document("", 0, *waiting[0])
    return "".join(kept) + line[position:], documents


def _document(line: str, start: int, operator: str, typed_mark: str) -> tuple[str, int]:
    mark, tabs = words.literal(words.escaped(typed_mark)), "\t*" * (operator == "<<-")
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
