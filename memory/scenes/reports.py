"""What an agent's closing message says of the work: where it stands, what is left, what was decided and what failed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dhee.store.search import terms
from dhee.store.text import ends, shorten

_OPENING, _CLOSING, _ITEM = 380, 240, 160  # characters
_MOST_ITEMS = 8

_ITEM_START = r"\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s*)?"
_LEFT = (
    r"(?i)\b(?:remain(?:s|ing)|still (?:to|needs?|open|missing|pending|left|outstanding)|left to|what'?s left|left:|to-?do\b|to do\b"
    r"|not (?:yet )?(?:done|implemented|started|covered)|outstanding|unfinished|open items)"
)
_NEXT = r"(?i)\b(?:next steps?|next up|up next|what'?s next|next:|follow[- ]ups?)"
_PENDING = (
    rf"{_LEFT}|\b(?:(?:is|are|comes?) next|next,? (?:i|we|is|step)|then i(?:'ll| will)|i(?:'ll| will) (?:next|then)|ha(?:ve|s)n'?t"
    r"|ha(?:ve|s) not|not yet|still (?:fails?|failing|broken|red)|blocked|half(?:way)?\b|partly|partially|in progress|waiting (?:for|on))"
)
_NOTHING_LEFT = (
    r"(?i)\b(?:nothing|none|no \w+(?: \w+)?) (?:else |more |is |are )*(?:left|remain(?:s|ing)|outstanding|to do)\b[^.]*"
)
_WHOLLY_DONE = (
    r"(?i)\bnothing (?:else |more |is )*(?:left|remains) to do|^\W*all done\b"
    r"|\b(?:all (?:the )?(?:work|tasks|to-?dos)|the (?:whole )?(?:work|task)|everything) (?:is|are) (?:now )?(?:done|complete|finished)\b"
)
_DID = (
    r"(?i)\b(?:done|complete[d]?|finished|added|fixed|implemented|wrote|written|updated|removed|created|committed|ported|migrated"
    r"|(?:is|are) (?:now )?in\b|\w+ed the)\b"
)
_NOT_DONE = rf"{_PENDING}|\b(?:not|never|will|would|should|could|needs?|once|before|after|if|next|but)\b|n't\b|'ll\b|\?"
_DECIDED = r"(?i)\b(?:i|we)(?:'ve| have)? (?:decided|chose|went with|opted|settled on)\b|^decision:"
_FAILED = (
    r"(?i)\b(?:i|we) (?:first |also )?tried\b.*\b(?:but|which|fail\w*|didn't|did not|no luck)\b"
    r"|\b(?:did not|didn't) (?:work|help|fix)\b|\b(?:i|we) (?:reverted|backed out|rolled back)\b|dead end"
)
_COURTESY = (
    r"(?i)^\W*(?:perfect|great|excellent|awesome|absolutely|sure|certainly|got it|good (?:catch|question|point)"
    r"|you'?re (?:absolutely )?right)\b[!.,: -]*"
)
_FAREWELL = r"(?i)\b(?:see you|you'?re welcome|good ?(?:night|luck|bye)|take care|talk (?:soon|later)|any ?time|have a (?:good|great|nice))\b"


class Report(NamedTuple):
    gist: str = ""  # its opening and its close
    left: tuple[str, ...] = ()  # the items of a list of what is still to do
    next: tuple[str, ...] = ()  # what it suggests, or says in passing is pending
    done: tuple[str, ...] = ()  # the sentences that say that something has been done
    decided: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    is_substantial: bool = False
    is_farewell: bool = False
    says_unfinished: bool = False
    says_all_done: bool = False


def read(message: str) -> Report:
    lines = list(_plain_lines(ends(message, 20_000)))
    left, suggested = _list_under(_LEFT, lines), _list_under(_NEXT, lines)
    prose = [line for line in lines if re.sub(_ITEM_START, "", line) not in (*left, *suggested)]
    sentences = [s for line in prose for s in re.split(r"(?<=[.!?。])\s+", re.sub(f"^{_ITEM_START}", "", line)) if s]
    claims = [s for s in sentences if not s.endswith(":")]
    pending = [s for s in claims if re.search(_PENDING, re.sub(_NOTHING_LEFT, "", s))]
    gist = _gist(prose)
    unsaid = [s for s in pending if s not in gist][-2:]
    size = len(terms.content_words(re.sub(_FAREWELL, "", " ".join(lines)[:400])))
    return Report(
        gist,
        left=_items(left),
        next=_items([*suggested, *unsaid]),
        done=tuple(
            c
            for s in claims
            for c in re.split(r"; |, (?=but )", s)
            if re.search(_DID, c) and not re.search(_NOT_DONE, c)
        ),
        decided=_items([s for s in claims if re.search(_DECIDED, s)][:3]),
        failed=_items([s for s in claims if re.search(_FAILED, s)][:3]),
        is_substantial=size >= 4 or bool(left or pending),
        is_farewell=size < 8 and not (left or pending) and bool(re.search(_FAREWELL, message)),
        says_unfinished=bool(left or pending),
        says_all_done=not (left or pending) and any(re.search(_WHOLLY_DONE, s) for s in claims),
    )


def _items(texts: list[str]) -> tuple[str, ...]:
    return tuple(shorten(text, _ITEM) for text in texts[:_MOST_ITEMS])


def _plain_lines(message: str) -> Iterator[str]:
    """Without code, tables, emphasis and emoji. A heading ends in a colon, as the line before a list does."""
    for line in re.sub(r"(?ms)^\s*```.*?(?:^\s*```|\Z)", "", message).splitlines():
        bare = re.sub(_COURTESY, "", re.sub(r"\*\*|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff] ?", "", line)).rstrip()
        if re.search(r"\w", bare) and not bare.lstrip().startswith("|"):
            is_heading = re.match(r"#+ |\*\*[^*]+\*\*:?\s*$", line)
            yield f"{bare.strip('#: ')}:" if is_heading else bare


def _list_under(heading: str, lines: list[str]) -> list[str]:
    """The outer items of the last list whose heading matches. Also a list that follows the colon on the same line."""
    found: list[str] = []
    for number, line in enumerate(lines):
        label, colon, rest = line.rpartition(". ")[2].partition(":")
        if not (colon and len(label) < 90 and re.search(heading, re.sub(_NOTHING_LEFT, "", f"{label}:"))):
            continue
        if rest.strip() and len(label) < 30:
            found = [part for part in re.split(r"[;,] (?:and |then )?(?![^(]*\))", rest.strip().rstrip(".")) if part]
        elif not rest.strip():
            items: list[str] = []
            for item in lines[number + 1 :]:
                if not re.match(_ITEM_START, item):
                    break
                if not item.startswith((" ", "\t")) or not items:
                    items.append(re.sub(_ITEM_START, "", item, count=1))
            found = items or found
    return found


def _gist(lines: list[str]) -> str:
    parts = [re.sub(f"^{_ITEM_START}", "", line).strip() for line in lines]
    while parts and parts[-1].endswith(":"):
        parts.pop()
    whole = " ".join(part if part.endswith((".", "!", "?", ":", "。", ";")) else f"{part};" for part in parts).rstrip(
        ";"
    )
    if len(whole) <= _OPENING + _CLOSING:
        return " ".join(whole.split())
    close = whole[-_CLOSING:]
    start = re.search(r"[.!?;。] (?=.{30})", close) or re.search(" ", close)
    return f"{shorten(whole, _OPENING)} {close[start.end() if start else 0 :]}"
