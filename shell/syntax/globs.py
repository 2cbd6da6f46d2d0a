"""Wildcards: in words, and as the patterns of `find -name` and `grep --include`."""

import re
from collections.abc import Callable, Iterable

from dhee.memory.core.routes import DirEntry
from dhee.shell.syntax import words
from dhee.store.errors import DheeError, UsageError
from dhee.vfs import lookup
from dhee.vfs.tree import Tree

_MOST_MATCHES = 1_000_000
_BRACKET = r"\[[!^]?+\]?+(?:\[:[a-z]+:\]|\\.|[^\]]){0,200}+\]"
_CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "xdigit": "0-9a-fA-F",
    "space": " \t-\r",
    "blank": " \t",
    "punct": "!-/:-@[-`{-~",
}


def matcher(pattern: str, *, ignore_case: bool = False) -> Callable[[str], object]:
    """Return a function that tests a whole text against the glob. Here `*` and `?` also match a slash."""
    runs = [""]
    for piece in re.findall(rf"(?s)\\.|{_BRACKET}|.", pattern):
        if piece == "*":
            runs.append("")
        elif piece[0] == "[" and piece[1:]:
            runs[-1] += _bracket(piece[1:-1])
        else:
            runs[-1] += "." if piece == "?" else re.escape(piece[-1])
    # Each run between two stars is matched once, at its first place, so many stars cannot make it slow.
    middle = "".join(f"(?>.*?{run})" for run in runs[1:-1])
    whole = runs[0] + middle + (f".*{runs[-1]}" if runs[1:] else "")
    return re.compile(whole, re.DOTALL | re.ASCII | (re.IGNORECASE if ignore_case else 0)).fullmatch


def _bracket(inside: str) -> str:
    negated = inside[0] in "!^"
    inside = re.sub(r"\[:([a-z]+):\]", lambda found: _CLASSES.get(found[1], ""), inside[negated:])
    spans = [(low[-1], (high or low)[-1]) for low, high in re.findall(r"(?s)(\\.|.)(?:-(\\.|.))?", inside)]
    members = "".join(f"{re.escape(low)}-{re.escape(high)}" for low, high in spans if low <= high)
    if not members:
        return "." if negated else "(?!)"
    return f"[^{members}]" if negated else f"[{members}]"


def _is_pattern(word: str) -> bool:
    return any(piece[0] != "\\" for piece in re.findall(rf"(?s)\\.|[*?]|{_BRACKET}", word))


def expand_all(tree: Tree, typed: Iterable[str], cwd: str) -> list[str]:
    arguments: list[str] = []
    for word in typed:
        arguments += expand(tree, word, cwd)
        if len(arguments) > _MOST_MATCHES:
            raise UsageError(f"the wildcards make over {_MOST_MATCHES:,} arguments; narrow them")
    return arguments


def expand(tree: Tree, typed: str, cwd: str) -> list[str]:
    """Return the arguments that one typed word expands to."""
    if not any(mark in typed for mark in "\\'\"*?[{"):
        return [typed]
    choices = words.alternatives(words.escaped(typed))
    quoted = "'" in typed or '"' in typed
    return [
        argument
        for word in choices
        if word or quoted
        for argument in (_is_pattern(word) and _matches(tree, word, cwd)) or [words.literal(word)]
    ]


def _matches(tree: Tree, word: str, cwd: str) -> list[str]:
    found = [""]
    parts = word.split("/")
    for number, part in enumerate(parts):
        slash = "/" if number < len(parts) - 1 else ""
        if not _is_pattern(part):
            found = [prefix + words.literal(part) + slash for prefix in found]
            continue
        fits, dotted = matcher(part), words.literal(part).startswith(".")
        folders, found = found, []
        for prefix in folders:
            names = [child.name for child in children(tree, prefix or ".", cwd)]
            found += [prefix + name + slash for name in names if fits(name) and (dotted or name[0] != ".")]
            if len(found) > _MOST_MATCHES:
                raise UsageError(f"{words.literal(word)} matches over {_MOST_MATCHES:,} paths; narrow it")
    if not _is_pattern(parts[-1]):
        found = [path for path in found if _exists(tree, path, cwd)]
    return sorted(found)


def children(tree: Tree, folder: str, cwd: str) -> list[DirEntry]:
    """List a folder that is named as the user typed it. Anything that cannot be listed gives no entries."""
    try:
        physical, entry = lookup.resolve(tree, folder, cwd)
        return tree.entries(physical) if entry and entry.is_dir else []
    except DheeError:
        return []


def _exists(tree: Tree, path: str, cwd: str) -> bool:
    try:
        return lookup.resolve(tree, path, cwd, follow=False)[1] is not None
    except DheeError:
        return False
