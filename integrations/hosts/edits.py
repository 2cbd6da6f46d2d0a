"""The kinds of change that are made to a host's files. Each maps a file's text to its new text; None is no file."""

import copy
import difflib
import io
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from dhee.integrations.hosts import jsonc, toml

_START, _END = "<!-- DHEE:START -->", "<!-- DHEE:END -->"  # as the original Dhee marks its block, which ours replaces

_OURS = "Written by `dhee install`, which replaces any edit."

Change = Callable[[str | None], str | None]


class FileEdit(NamedTuple):
    path: str
    what: str
    add: Change  # raises ValueError for a file that it cannot read
    remove: Change
    executable: bool = False


class _Mistyped(TypeError):
    """Its argument is the setting's name."""


def own_file(path: str, what: str, text: str, *, executable: bool = False) -> FileEdit:
    """One that is all ours. Another's file of the same name is left alone."""

    text += f"<!-- {_OURS} -->\n" if path.endswith(".md") else f"# {_OURS}\n"

    def is_ours(old: str | None) -> bool:
        return old is None or _OURS in old

    def add(old: str | None) -> str:
        if not is_ours(old):
            raise ValueError("it is your own, and only one file can have this name")
        return text

    return FileEdit(path, what, add, lambda old: None if is_ours(old) else old, executable)


def block(path: str, text: str) -> FileEdit:
    pattern, ours = rf"(?s){_START}.*?{_END}\n?", f"{_START}\n{text}{_END}\n"

    def add(old: str | None) -> str:
        if old and old.count(_START) != old.count(_END):
            raise ValueError(f"it has {_START} or {_END} without the other")
        if old and _START in old:
            return re.sub(pattern, lambda _: ours, old, count=1)
        return f"{old}\n{ours}" if old else ours

    def remove(old: str | None) -> str | None:
        return re.sub(rf"(?s)\n?{pattern[4:]}", "", old) or None if old and _START in old else old

    return FileEdit(path, "instructions", add, remove)


def settings(path: str, what: str, wire: Callable[[Any], None], unwire: Callable[[Any], None]) -> FileEdit:
    """`wire` and `unwire` change the parsed JSON, TOML or YAML in place."""

    def change(alter: Callable[[Any], None]) -> Change:
        def apply(old: str | None) -> str | None:
            data, dump = _parse(path, old or "")
            before = copy.deepcopy(data)
            try:
                alter(data)
            except (AttributeError, TypeError, KeyError) as error:
                name = f"`{error.args[0]}`" if isinstance(error, _Mistyped) else "a setting in it"
                raise ValueError(f"{name} is not of the type that its host expects") from error
            if data == before:
                return old
            new = dump() if path.endswith(".json") else _with_comments(old or "", dump())
            if _parse(path, new)[0] != data:
                raise ValueError("it is laid out in a way that cannot be edited safely")
            return new

        return apply

    return FileEdit(path, what, change(wire), change(unwire))


def _with_comments(old: str, new: str) -> str:
    """To the TOML and YAML libraries a comment belongs to the entry above it, and goes when that does."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    still_there = {line.strip() for line in after}
    lines = []
    for _, start, end, first, last in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        lost = [line for line in before[start:end] if line.lstrip().startswith("#") and line.strip() not in still_there]
        lines += [*after[first:last], *(line.rstrip("\n") + "\n" for line in lost)]
    return "".join(lines)


def _parse(path: str, text: str) -> tuple[Any, Callable[[], str]]:
    if path.endswith(".toml"):
        return toml.parse(text)
    if path.endswith((".yaml", ".yml")):
        return _parse_yaml(text)
    text = text if text.strip() else "{}\n"
    data = jsonc.loads(text)
    if not isinstance(data, dict):
        raise ValueError("it holds no JSON object")
    return data, lambda: jsonc.rewrite(text, data)


def _parse_yaml(text: str) -> tuple[Any, Callable[[], str]]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    step = len(found[1]) if (found := re.search(r"(?m)^\w.*:\n( +)\w", text)) else 2
    offset = len(found[2]) if (found := re.search(r"(?m)^( *)\S.*:\n\1( +)- ", text)) else 0
    yaml.indent(mapping=step, sequence=offset + 2, offset=offset)
    if re.search(r"(?m): null$", text):
        yaml.representer.add_representer(
            type(None), lambda it, _: it.represent_scalar("tag:yaml.org,2002:null", "null")
        )
    try:
        data = yaml.load(text)
    except YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error
    kept = f"{text.rstrip()}\n".lstrip() if data is None else ""  # A file of comments alone loads as nothing.
    data = {} if data is None else data
    if not isinstance(data, dict):
        raise ValueError("it holds no YAML mapping")

    def dump() -> str:
        out = io.StringIO()
        yaml.dump(data, out)
        return kept + out.getvalue()

    return data, dump


def section(data: Any, *keys: str) -> Any:
    """The table at these keys, made if need be."""
    for key in keys:
        if data.get(key) is None:
            data[key] = {}
        if not isinstance(data[key], dict):
            raise _Mistyped(key)
        data = data[key]
    return data


def drop(data: Any, *keys: str) -> None:
    """Remove what is at these keys, and then each table above it that this leaves empty."""
    if not isinstance(data, dict) or keys[0] not in data:
        return
    was_filled = bool(data[keys[0]])
    if keys[1:]:
        drop(data[keys[0]], *keys[1:])
    if not keys[1:] or (was_filled and not data[keys[0]]):
        del data[keys[0]]


def set_items(data: Any, keys: tuple[str, ...], ours: list[Any], is_ours: Callable[[Any], bool]) -> None:
    """Make `ours` our only items in the list at these keys. Other items stay, in their order."""
    table = data
    for key in keys[:-1]:
        table = table.get(key) or {}
    found = table.get(keys[-1]) or []
    items = [found] if isinstance(found, str) else found
    if not isinstance(items, list):
        raise _Mistyped(keys[-1])
    stale = [number for number, item in enumerate(items) if is_ours(item) and item not in ours]
    missing = [item for item in ours if item not in items]
    for number in reversed(stale):
        del items[number]
    items.extend(missing)
    if items and (stale or missing):
        section(data, *keys[:-1])[keys[-1]] = items
    elif stale:
        drop(data, *keys)


def read_settings(path: str) -> Any:
    with open(path, encoding="utf-8-sig") as file:
        return _parse(path, file.read())[0]
