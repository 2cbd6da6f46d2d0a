"""Editing JSON in place, so that its comments and layout stay. No maintained library on PyPI does this."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = r"//[^\n]*|/\*.*?\*/"


class _Member(NamedTuple):
    key: str | None
    start: int
    value: int
    end: int


def _bare(text: str) -> str:
    """Replace comments and trailing commas with spaces, so that every position stays the same."""

    def blank(found: re.Match[str]) -> str:
        return found[0] if found[0][0] == '"' else re.sub(r"[^\n]", " ", found[0])

    return re.sub(rf"{_STRING}|,(?=\s*[\]}}])", blank, re.sub(f"(?s){_STRING}|{_COMMENT}", blank, text))


def loads(text: str) -> Any:
    return json.loads(_bare(text))


def _members(bare: str, start: int) -> tuple[list[_Member], int]:
    """Return the members of the object or array that opens at `start`, and the position where it closes."""
    decode, gap = json.JSONDecoder().raw_decode, re.compile(r"[\s,:]*")

    def skip(position: int) -> int:
        return position + len(next(gap.finditer(bare, position))[0])

    found = []
    position = skip(start + 1)
    while bare[position] not in "]}":
        key, after = decode(bare, position) if bare[start] == "{" else (None, position)
        end = decode(bare, skip(after))[1]
        found.append(_Member(key, position, skip(after), end))
        position = skip(end)
    return found, position


def rewrite(text: str, wanted: Any) -> str:
    """Change `text` as little as possible, so that it holds `wanted`."""
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    while (old := loads(text)) != wanted:
        bare = _bare(text)
        text = _one_edit(text, bare, len(bare) - len(bare.lstrip()), old, wanted, indent, 0)
    return text


def _one_edit(text: str, bare: str, start: int, old: Any, new: Any, indent: str, depth: int) -> str:
    def written(value: Any) -> str:
        return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + indent * (depth + 1))

    members, close = _members(bare, start)
    for number, member in enumerate(members):
        if member.key is None:
            gone = new[: number + 1] != old[: number + 1]
        else:
            gone = member.key not in new or any(later.key == member.key for later in members[number + 1 :])
        if gone:
            following = number + 1 < len(members)
            comma = bare.index(",", member.end) if following else bare.rindex(",", 0, member.start) if number else None
            begin = len(text[: member.start].rstrip(" \t").removesuffix("\n"))
            kept = [*text]
            for position in (*range(begin, member.end), *([] if comma is None else [comma])):
                kept[position] = ""
            return re.sub(r"\{\s*,?\s*\}$", "{}", "".join(kept[: close + 1])) + text[close + 1 :]
        if member.key is not None and (before := old[member.key]) != (after := new[member.key]):
            if type(before) is type(after) and isinstance(after, dict | list):
                return _one_edit(text, bare, member.value, before, after, indent, depth + 1)
            return text[: member.value] + written(after) + text[member.end :]
    if isinstance(new, dict):
        key = next(key for key in new if key not in old)
        addition = f"{json.dumps(key)}: {written(new[key])}"
    else:
        addition = written(new[len(old)])
    end = members[-1].end if members else start + 1
    between = text[end:close].rstrip()
    comma_needed = members and not between.lstrip().startswith(",")
    before = f"{text[:end]}{',' if comma_needed else ''}{between}"
    return f"{before}\n{indent * (depth + 1)}{addition}\n{indent * depth}{text[close:]}"
