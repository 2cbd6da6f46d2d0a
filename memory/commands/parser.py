"""Splits a shell line into its simple commands."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import tree_sitter
import tree_sitter_bash

from dhee.memory.commands.command import HostCommand, is_assignment

# Programs that run another command, each with the number of operands that come before that command.
_WRAPPERS = {"time": 0, "nice": 0, "nohup": 0, "env": 0, "exec": 0, "timeout": 1}
_SKIPPED = ("heredoc_body", "command_substitution", "process_substitution", "function_definition", "comment")


@dataclass
class Simple:
    command: HostCommand
    literal: bool  # no variable, glob or substitution: the words are what the program got
    filters: bool  # it reads a pipe or a here-document
    hidden: bool = False  # the line's exit code does not show whether this command failed
    writes: list[str] = field(default_factory=list)


@cache
def _language() -> tree_sitter.Language:
    return tree_sitter.Language(tree_sitter_bash.language())


def split(line: str) -> list[Simple]:
    """Return the commands of a line. A `cd` or `export` becomes the folder or settings of the commands after it."""
    found: list[Simple] = []
    folder, exported, piped = "", list[str](), False
    for node in _in_order(tree_sitter.Parser(_language()).parse(line.encode(errors="replace")).root_node):
        if node.type == "declaration_command":
            exported += [_word(child) for child in node.named_children if child.type == "variable_assignment"]
        elif node.type == "command":
            parts = [child for child in node.named_children if "redirect" not in child.type]
            env, argv = _unwrapped([_word(part) for part in parts])
            if argv[:1] == ["cd"]:  # An absolute folder is assumed to be the top of the checkout.
                to = os.path.normpath(os.path.join(folder, argv[-1] if argv[1:] else "/"))
                folder = "" if to.startswith(("/", "~", "$", "-")) or to == "." else to
            elif argv:
                literal = not any(map(_expands, parts)) and not any("$" in pair for pair in exported)
                found.append(Simple(HostCommand(tuple(argv), (*exported, *env), folder), literal, piped))
            piped = False
        elif found:
            piped = piped or node.type in ("|", "|&")
            _attach(found[-1], node)
    if exported and not found:
        return [Simple(HostCommand(("export", *exported)), "$" not in line, filters=False)]
    return found


def _attach(last: Simple, node: tree_sitter.Node) -> None:
    if node.type == "heredoc_start":
        last.filters = True
    elif node.type != "file_redirect":
        last.hidden = True
    elif (target := re.match(r"[1&]?>>?\|?\s*([^&\s]\S*)", _text(node))) and not target[1].startswith("/dev/"):
        last.writes.append(os.path.normpath(os.path.join(last.command.folder, target[1].strip("'\""))))


def _in_order(root: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in ("command", "declaration_command", "file_redirect", "heredoc_start", "|", "|&", "||", "&"):
            yield node
        elif node.type not in _SKIPPED:
            pending += reversed(node.children)


def _text(node: tree_sitter.Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _word(node: tree_sitter.Node) -> str:
    text = _text(node)
    try:
        return "".join(shlex.split(text)) if re.search(r"['\"\\]", text) and len(text) < 500 else text[:500]
    except ValueError:
        return text


def _expands(node: tree_sitter.Node) -> bool:
    text = _text(node)
    return len(text) >= 500 or "\n" in text or bool(re.search(r"[$`*{]|^~", re.sub(r"'[^'{]*'", "", text)))


def _unwrapped(words: list[str]) -> tuple[list[str], list[str]]:
    """Split the words into settings and a command, and drop wrappers such as `time` and `dhee exec`."""
    env = []
    while words:
        if is_assignment(words[0]):
            env.append(words.pop(0))
        elif words[0] in _WRAPPERS and words[1:] and not words[1].startswith("-"):
            words = words[1 + _WRAPPERS[words[0]] :]
        elif words[:2] == ["dhee", "exec"] and "--" in words:
            words = words[words.index("--") + 1 :]
            words = words[0].split() if len(words) == 1 and not re.search(r"[&|;'\"]", words[0]) else words
        else:
            break
    return env, words
