"""Places that hold several secrets, or that only their surroundings tell apart."""

import re
from collections.abc import Iterator

from dhee.memory.text.secrets import values
from dhee.memory.text.secrets.values import Span


def cookies_at(text: str, start: int, end: int) -> Iterator[Span]:
    """The values in a Cookie or Set-Cookie header, or in curl's flag, that may let someone in."""
    jar = re.compile(r"""s?["']?(?:[ \t]*[:=,][ \t]*|[ \t]+)\[?["']?([\w.%-]+=[^\n"'`]{1,8000})""").match(text, end)
    for pair in re.compile(r"([\w.%-]+)=([^\s;]+)").finditer(text, *jar.span(1)) if jar else ():
        name, value = pair.groups()
        is_session = re.search(r"(?i)sess|sid$|auth|token|jwt", name) and values.is_made_up(value)
        if (is_session or values.is_random(value, 12)) and not (values.is_stand_in(value) or values.is_code(value)):
            yield pair.span(2)


def kubernetes_data_at(text: str, start: int, end: int) -> Iterator[Span]:
    """Every value of a Secret, in YAML or JSON, whatever its name. The kind may stand before the data or after it."""
    if not re.compile(r"""["']?: ?["']?Secret\b""").match(text, end):
        return
    first = max(0, start - 20_000, text.rfind("\n---", 0, start), text.rfind("apiVersion", 0, start))
    following = re.compile(r"\n---|apiVersion").search(text, end, end + 20_000)
    block = r"""(?m)^([ +-]*)"?(?:data|stringData)"?:[ {]*\r?\n((?:\1 +\S.*\n?)+)"""
    for data in re.compile(block).finditer(text, first, following.start() if following else end + 20_000):
        for entry in re.compile(r"""(?m)^[ +-]*"?[\w.-]+"?: +["']?([^\s"',]+)["',]*\r?$""").finditer(
            text, *data.span(2)
        ):
            if values.is_password(entry[1]):
                yield entry.span(1)
