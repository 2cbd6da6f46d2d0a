"""Flags and operands, read as GNU tools read them. argparse reads them otherwise, and is slow to import."""

import re
from collections.abc import Sequence

from dhee.memory.core import Flag
from dhee.store.errors import UsageError
from dhee.store.text import shorten, suggestion


class Arguments:
    def __init__(self, given: list[tuple[str, str]], operands: list[str], typed: Sequence[str] = ()) -> None:
        self.given = given  # each flag's key and value, in the order typed
        self.operands = operands
        self.typed = typed  # the words that are not operands

    def __contains__(self, key: str) -> bool:
        return any(name == key for name, _ in self.given)

    def every(self, key: str) -> list[str]:
        return [value for name, value in self.given if name == key]

    def get(self, key: str) -> str | None:
        return next(reversed(self.every(key)), None)

    def last_of(self, *keys: str) -> str | None:
        """Of flags that override each other, the one that counts."""
        return next((name for name, _ in reversed(self.given) if name in keys), None)

    def number(self, key: str) -> int | None:
        value = self.get(key)
        if value is not None and not re.fullmatch(r"[+-]?[0-9]{1,18}", value):
            raise UsageError(f"{'-' * min(len(key), 2)}{key} takes a whole number, not '{shorten(value, 40)}'")
        return None if value is None else int(value)

    def count(self, key: str, default: int, *, least: int = 1) -> int:
        number = self.number(key)
        if number is not None and number < least:
            raise UsageError(f"the {key} is {number}; it must be {least} or more")
        return default if number is None else number


def parse(flags: Sequence[Flag], words: Sequence[str], *, prose: bool = False, stop: bool = False) -> Arguments:
    """With `prose`, an argument such as "- use tabs" is text. With `stop`, flags end at the first operand."""
    known = {name: flag for flag in flags for name in flag.names.split()}
    given: list[tuple[str, str]] = []
    operands: list[str] = []
    typed: list[str] = []
    pending = list(reversed(words))

    def take(name: str, attached: str | None) -> None:
        flag = known.get(name)
        if flag is None:
            near = suggestion(name, [other for other in known if other[1] == "-"]) if name[1] == "-" else ""
            raise UsageError(f"unknown flag {shorten(name, 40)}{near or '; --help lists the flags'}")
        if attached is not None and not flag.value:
            raise UsageError(f"{name} takes no value")
        if attached is None and flag.value and flag.value[0] != "[":
            if not pending:
                raise UsageError(f"{name} needs a value: {name} {flag.value}")
            attached = pending.pop()
            typed.append(attached)
        given.append((flag.key, attached or ""))

    while pending:
        word = pending.pop()
        if word == "--":
            typed.append(word)
            break
        if word == "-" or word[:1] != "-" or (prose and re.match(r"[^=]*\s|-[0-9]", word)):
            operands.append(word)
            if stop:
                break
        elif word.startswith("--"):
            typed.append(word)
            name, equals, value = word.partition("=")
            take(name, value if equals else None)
        else:
            typed.append(word)
            letters = word[1:]
            while letters:
                if "-NUM" in known and (digits := re.match("[0-9]+", letters)):
                    take("-NUM", digits[0])
                    letters = letters[digits.end() :]
                    continue
                name, letters = f"-{letters[0]}", letters[1:]
                takes_value = name in known and known[name].value
                take(name, letters if takes_value and letters else None)
                letters = "" if takes_value else letters
    return Arguments(given, operands + pending[::-1], typed)
