"""TOML that is changed as plain data, and written back in its own layout."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

_Table = dict[str, Any]


def parse(text: str) -> tuple[_Table, Callable[[], str]]:
    """The data, and a function that gives the text once that has been changed."""
    data = tomllib.loads(text)

    def dump() -> str:
        new = _rewritten(text, data, append=False)
        with suppress(ValueError):
            if tomllib.loads(new) == data:
                return new
        return _rewritten(text, data, append=True)  # Among dotted keys, tomlkit puts a new table in the wrong place.

    return data, dump


def _rewritten(text: str, data: _Table, *, append: bool) -> str:
    """One change at a time: where a table's parts stand apart, tomlkit loses a change to what it has just added."""
    import tomlkit

    for keys, value in list(_changes(tomllib.loads(text), data)):
        if append and isinstance(value, dict):
            for key in reversed(keys):
                value = {key: value}
            text = f"{text.rstrip()}\n\n{tomlkit.dumps(value)}"
            continue
        table: Any = (document := tomlkit.parse(text))
        for key in keys[:-1]:
            table = table[key]
        if value is None:
            del table[keys[-1]]
        else:
            table[keys[-1]] = value
        text = tomlkit.dumps(document)
    return text


def _changes(old: _Table, new: _Table, above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """TOML has no null, so None is a removal. Removals come last, since a table may go with its last key."""
    for key in new | old:
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            yield from _changes(old[key], new[key], (*above, key))
        elif repr(old.get(key)) != repr(new.get(key)):
            yield (*above, key), new.get(key)
