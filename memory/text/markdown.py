"""Reading Markdown: its front matter, its title, and its passages."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from dhee.store.search.passages import Passage
from dhee.store.text import count_tokens, shorten

PASSAGE_TOKENS = 100
_LARGEST_PARSED = 1 << 20  # The parser reads about 1 MB a second, and it runs under the write lock.
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)


class FrontMatter(NamedTuple):
    fields: dict[str, object]
    body: str
    lines: int  # how many lines come before the body
    is_yaml: bool = True  # or only close enough to be read

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return value.strip() if isinstance(value, str) else ""

    def texts(self, key: str) -> list[str]:
        """A list, or one text in its place."""
        value = self.fields.get(key)
        items = value if isinstance(value, list) else [value]
        # Unquoted, `- jest: command not found` is a mapping to YAML.
        told = (", ".join(f"{k}: {v}" for k, v in i.items()) if isinstance(i, dict) else i for i in items)
        return [item.strip() for item in told if isinstance(item, str) and item.strip()]


def with_front_matter(fields: Mapping[str, object], body: str) -> str:
    import yaml

    return f"---\n{yaml.safe_dump(dict(fields), sort_keys=False, allow_unicode=True, width=10_000)}---\n{body}"


def front_matter(text: str) -> FrontMatter:
    """Front matter that is not a YAML mapping is left in the body, so that none of its words are lost."""
    found = _FRONT_MATTER.match(text[:20_000])
    if not found:
        return FrontMatter({}, text, 0)
    fields, is_yaml = _fields(found[1] or "")
    if not isinstance(fields, dict):
        return FrontMatter({}, text, 0)
    return FrontMatter(dict(fields), text[found.end() :], found[0].count("\n"), is_yaml)


@lru_cache(maxsize=1024)
def _fields(block: str) -> tuple[object, bool]:
    """What a block says, and whether it is YAML. Each stage of sleep asks, and the parser takes a millisecond."""
    import yaml

    try:
        return yaml.load(block, yaml.BaseLoader) if block.strip() else {}, True
    except (yaml.YAMLError, RecursionError):
        # Cursor writes `globs: *.ts`, and people write a colon in a description.
        pairs = [re.fullmatch(r"([\w-]+):(.*)", line) for line in block.splitlines() if line.strip()]
        return {pair[1]: pair[2].strip() for pair in pairs if pair} if all(pairs) else None, False


def title(text: str) -> str:
    matter = front_matter(text)
    first = next((line for line in matter.body[:2000].splitlines() if line.strip(" \t#-")), "")
    return shorten(matter.text("title") or matter.text("name") or re.sub(r"^\s*#+\s", "", first), 80)


def without_title(body: str) -> str:
    """Unless the title is all that there is."""
    return re.sub(r"\A\s*# .*\n(?=\s*\S)", "", body)


def split(text: str) -> list[Passage]:
    """Passages of whole blocks, each under the headings that lead to it. Source code has no headings."""
    if _is_source(text):
        return [piece._replace(form="code") for piece in windows(text, 1000)]
    matter = front_matter(text)
    found = []
    if description := matter.text("description"):
        found += windows(description, 1000, line=2, heading=matter.text("name"))
    body = matter.body
    if count_tokens(body) <= PASSAGE_TOKENS and not re.search(r"(?m)^ {0,3}(#|===|---)", body):
        return found + windows(body, 1000, line=matter.lines + 1)
    if len(body) > _LARGEST_PARSED:
        return found + windows(body, 2000, line=matter.lines + 1)
    lines = body.split("\n")
    for heading, start, end in _packed(lines, _blocks(body)):
        found += windows("\n".join(lines[start:end]), 6 * PASSAGE_TOKENS, matter.lines + start + 1, heading)
    return found


def split_from(first: Passage, above: bytes, rest: str) -> list[Passage]:
    """The passages of `rest`, which begins with `first`. It is parsed alone, under the headings and fence `above`."""
    if first.form == "code":
        return [piece._replace(form="code") for piece in windows(rest, 1000, first.line)]
    lead = []
    for depth, name in enumerate(filter(None, first.heading.split(" > ")), 1):
        end = above.rfind(f"# {name[:100]}".encode()) + 1
        marks = above[above.rfind(b"\n", 0, end) + 1 : end].strip()
        lead.append(f"{'#' * (len(marks) if re.fullmatch(b'#{1,6}', marks) else depth)} {name}")
    for fence in (b"```", b"~~~"):
        if fence[:1] in above and (above.count(b"\n" + fence) + above.startswith(fence)) % 2:
            lead.append(fence.decode())
            break
    lines = [*lead, *rest.split("\n")]
    return [
        piece
        for heading, start, end in _packed(lines, _blocks("\n".join(lines)))
        for piece in windows(
            "\n".join(lines[max(start, len(lead)) : end]),
            6 * PASSAGE_TOKENS,
            first.line + max(0, start - len(lead)),
            heading,
        )
    ]


def _is_source(text: str) -> bool:
    """Whether it opens as a program does, and goes on like one."""
    opening = (
        r"\s*(?:#!/|#include|@\w+.*\n|(?:export |pub |public |private |static |async )*"
        r"(?:def|class|function|func|fn|impl|struct|interface|const|let|var|package|import|from|use|using) .*"
        r"(?:[({;=]|:\s*\n|\bimport\b|\n\s*\n?(?:import|from) ))"
    )
    return bool(re.match(opening, text[:1000])) and "\n" in text.strip() and "```" not in text


def windows(text: str, size: int, line: int = 1, heading: str = "") -> list[Passage]:
    """`text` in pieces of at most `size` characters, cut at the best break near the end of each."""
    found = []
    start = 0
    while start < len(text):
        end = start + size
        if end < len(text):
            cuts = (text.rfind(mark, start + size // 2, end) for mark in ("\n\n", "\n", ". ", "。", " "))
            end = next((cut + 1 for cut in cuts if cut > 0), end)
        piece = text[start:end]
        if piece.strip():
            found.append(Passage(line + len(piece) - len(piece.lstrip("\n")), heading, piece.strip("\n").rstrip()))
        line += piece.count("\n")
        start = end
    return found


class _Block(NamedTuple):
    heading: str
    start: int
    end: int


def _blocks(body: str) -> Iterator[_Block]:
    """Paragraphs, list items, tables and code blocks. A heading with nothing under it is a block itself."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline").parse(body)
    trail: list[tuple[str, str]] = []
    bare: _Block | None = None
    done = 0
    for number, token in enumerate(tokens):
        is_list = token.type.endswith("list_open")
        if token.map is None or is_list or token.level != (token.type == "list_item_open"):
            continue
        if token.type == "heading_open":
            if bare and token.tag <= trail[-1][0]:
                yield bare
            trail = [entry for entry in trail if entry[0] < token.tag]
            bare = _Block(" > ".join(name for _, name in trail), *token.map)
            trail.append((token.tag, shorten(tokens[number + 1].content, 120)))
            if len(tokens[number + 1].content) > 120:
                yield bare
                bare = None
        elif token.type != "hr":
            bare = None
            yield _Block(" > ".join(name for _, name in trail), done, token.map[1])
        done = token.map[1]
    if bare:
        yield bare
    yield _Block(" > ".join(name for _, name in trail), done, body.count("\n") + 1)  # link definitions


def _packed(lines: list[str], blocks: Iterator[_Block]) -> Iterator[_Block]:
    """Neighbouring blocks under one heading, joined while they fit a passage."""
    held: _Block | None = None
    for block in blocks:
        if held and held.heading == block.heading:
            lead_in = "".join(lines[held.start : held.end]).rstrip(" *").endswith(":")
            if count_tokens("\n".join(lines[held.start : block.end])) <= PASSAGE_TOKENS * (1.5 if lead_in else 1):
                held = held._replace(end=block.end)
                continue
        if held:
            yield held
        held = block
    if held:
        yield held
