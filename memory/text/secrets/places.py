"""Structures that can hold several secrets: cookie headers, Kubernetes Secrets and SQL rows."""

import re
from collections.abc import Iterator
from itertools import cycle

from dhee.memory.text.secrets import names, values
from dhee.memory.text.secrets.values import Span


def cookies_at(text: str, start: int, end: int) -> Iterator[Span]:
    """Find the session ids and random values in a Cookie or Set-Cookie header, or after curl's --cookie."""
    jar = re.compile(r"""s?["']?(?:[ \t]*[:=,][ \t]*|[ \t]+)\[?["']?([\w.%-]+=[^\n"'`]{1,8000})""").match(text, end)
    for pair in re.compile(r"([\w.%-]+)=([^\s;]+)").finditer(text, *jar.span(1)) if jar else ():
        name, value = pair.groups()
        is_session = re.search(r"(?i)sess|sid$|auth|token|jwt", name) and values.is_made_up(value)
        if (is_session or values.is_random(value, 12)) and not (values.is_stand_in(value) or values.is_code(value)):
            yield pair.span(2)


def kubernetes_data_at(text: str, start: int, end: int) -> Iterator[Span]:
    """Find every value of a Kubernetes Secret, in YAML or JSON. Its `kind` may come before its data or after."""
    if not re.compile(r"""["']?: ?["']?Secret\b""").match(text, end):
        return
    first = max(0, start - 20_000, text.rfind("\n---", 0, start), text.rfind("apiVersion", 0, start))
    following = re.compile(r"\n---|apiVersion").search(text, end, end + 20_000)
    block = r"""(?m)^([ +-]*)"?(?:data|stringData)"?:[ {]*\r?\n((?:\1 +\S.*\n?)+)"""
    entries = re.compile(r"""(?m)^[ +-]*"?[\w.-]+"?: +["']?([^\s"',]+)["',]*\r?$""")
    for data in re.compile(block).finditer(text, first, following.start() if following else end + 20_000):
        yield from (entry.span(1) for entry in entries.finditer(text, *data.span(2)) if values.is_password(entry[1]))


def inserted_at(text: str, start: int, end: int) -> Iterator[Span]:
    """Find the strings that an SQL INSERT puts into a column with the name of a secret."""
    cell = r"(?:[,\s]*+\()?\s*+(?:'((?:[^']|''){0,2000}+)'|(?:[^',();]|\([^()]{0,200}\)){1,200}+)\s*+[,)]"
    found = re.compile(r"(?i)[^\s(]{1,100}\s?\(([^()]{1,2000})\)\s+values").match(text, end)
    for column in cycle(re.findall(r"\w+", found[1]) if found else ()):
        if not (found := found and re.compile(cell).match(text, found.end())):
            return
        if found[1] and names.is_secret(found[1], column, names.words_of(column)):
            yield found.span(1)
