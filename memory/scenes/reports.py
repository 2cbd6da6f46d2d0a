"""What an agent's closing message says of the work: where it stands, what is left, what was decided and what failed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dhee.store.search import terms
from dhee.store.text import ends, shorten

_OPENING, _CLOSING, _ITEM = 480, 240, 160  # characters
_MOST_ITEMS = 8

_ITEM_START = r"\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s*)?"
_LEFT = (
    r"\b(?:remain(?:s|ing)|still (?:to|needs?|open|missing|pending|left|outstanding|unresolved)|left to|what'?s left"
    r"|left:|^to-? ?dos?:|to do:|not (?:yet )?(?:done|implemented|started|covered)|outstanding|unfinished|open items)"
)
_NEXT = r"\b(?:next steps?|next up|up next|what'?s next|next:|follow[- ]ups?)"
_PENDING = (
    r"\b(?:remains?\b(?! \w+ed\b| the same| only| as)|remaining (?:is|are|work|steps?|tasks?)|left to|what'?s left"
    r"|still (?:to|needs?|open|missing|pending|left|unresolved|fails?|failing|broken|red|have to)|(?:is|are) left\b"
    r"|(?:is|are|comes?) next|next,? (?:i|we|is|step)|then i(?:'ll| will)|i(?:'ll| will) (?:next|then)"
    r"|(?:i|we) ha(?:ven'?t|ve not)|not (?:yet|done|started)|\byet\.|blocked (?:on|by)|half(?: ?way| of| done)"
    r"|partly|in progress|waiting (?:for|on))"
)
_NOTHING_LEFT = r"\b(?:nothing|none|no \w+(?: \w+)?) (?:else |more |is |are )*(?:left|remain|outstanding|to do)[^.]*"
_WHOLLY_DONE = (
    r"\bnothing (?:else |more |is )*(?:left|remains) to do|^\W*all done\b"
    r"|\b(?:all (?:the )?(?:work|tasks|to-?dos)|the (?:whole )?(?:work|task)|everything) (?:is|are) (?:now )?"
    r"(?:done|complete|finished)\b"
)
_DID = r"\b(?:done|wrote|written|built|made|(?:is|are) (?:now )?in|[a-z]{2,}ed)\b"
_NOT_DONE = (
    rf"{_PENDING}|n't\b|'ll\b|\?|\b(?:not|never|will|would|should|could|needs?|once|before|after|if|next|but|failed"
    r"|skipped|started|tried|looked|planned|postponed|deferred|reverted|blocked)\b"
)
_DECIDED = r"^(?:so |in the end,? )?(?:i|we)(?:'ve| have)? (?:decided|chose|went with|opted|settled on)\b|^decision:"
_FAILED = (
    r"\b(?:i|we) (?:first |also )?tried\b.*\b(?:but|which|fail\w*|didn't|did not|no luck)\b"
    r"|^(?!the user).*\b(?:did not|didn't) (?:work|help)\b|\b(?:i|we) (?:reverted|backed out|rolled back)\b|dead end"
)
_COURTESY = (
    r"(?i)^\W*(?:perfect|great|excellent|awesome|absolutely|sure|certainly|got it|good (?:catch|question|point)"
    r"|you'?re (?:absolutely )?right)[!.,:]+ *"
)
# A line that only announces what follows.
_ANNOUNCES = r"(?i)(?:^|(?<=[.!] ))(?:here'?s [^.]*|(?:summary|changes|what changed)(?: \w+){0,2}):$"
_EMOJI = "[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff] ?"
_FAREWELL = (
    r"\b(?:see you|you'?re welcome|good ?(?:night|luck|bye)|take care|talk (?:soon|later)|any ?time"
    r"|have a (?:good|great|nice))\b"
)


class Report(NamedTuple):
    gist: str = ""  # its opening and its close
    left: tuple[str, ...] = ()  # the items of a list of what is still to do
    next: tuple[str, ...] = ()  # the items of a list of what it suggests
    pending: tuple[str, ...] = ()  # what it says in passing is still open, beyond its gist
    done: tuple[str, ...] = ()  # the sentences that say that something has been done
    decided: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    is_substantial: bool = False
    says_something: bool = False  # more than "Done."
    is_farewell: bool = False
    says_unfinished: bool = False
    says_all_done: bool = False


def read(message: str) -> Report:
    lines = list(_plain_lines(ends(message, 20_000)))
    left, suggested = _list_under(_LEFT, lines), _list_under(_NEXT, lines)
    prose = [line for line in lines if re.sub(_ITEM_START, "", line) not in (*left, *suggested)]
    sentences = [s for line in prose for s in re.split(r"(?<=[.!?。])\s+", re.sub(f"^{_ITEM_START}", "", line)) if s]
    claims = [s for s in sentences if not s.endswith(":")]
    # "Fixed the remaining tests" leaves nothing.
    pending = [
        s
        for s in claims
        if _says(_PENDING, re.sub(_NOTHING_LEFT, "", s.lower())) and not re.match(r"[A-Z]\w+ed (?!.*[;,])", s)
    ]
    gist = _gist(prose)
    if len(gist) < _CLOSING and "|" in message:  # What it has to say is in a table.
        gist = _gist(list(_plain_lines(_with_rows_as_items(ends(message, 20_000)))))
    unsaid = [s for s in pending if s not in gist][-2:]
    size = len(terms.content_words(re.sub(_FAREWELL, "", " ".join(lines)[:400].lower())))
    clauses = (clause for claim in claims for clause in re.split(r"; |, (?=but )", claim))
    return Report(
        gist,
        left=_items(left),
        next=_items(suggested),
        pending=_items(unsaid),
        done=tuple(clause for clause in clauses if _says(_DID, clause) and not _says(_NOT_DONE, clause)),
        decided=_items([s for s in claims if _says(_DECIDED, s)][:3]),
        failed=_items([s for s in claims if _says(_FAILED, s)][:3]),
        is_substantial=size >= 4 or bool(left or pending),
        says_something=size >= 2,
        is_farewell=size < 8 and not (left or pending) and _says(_FAREWELL, message),
        says_unfinished=bool(left or pending),
        says_all_done=not (left or pending) and any(_says(_WHOLLY_DONE, s) for s in claims),
    )


def _says(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text.lower().replace("’", "'")))


def _items(texts: list[str]) -> tuple[str, ...]:
    return tuple(shorten(text, _ITEM) for text in texts[:_MOST_ITEMS])


def _plain_lines(message: str) -> Iterator[str]:
    """Without code, tables, emphasis and emoji. A heading ends in a colon, as the line before a list does."""
    for line in re.sub(r"(?ms)^\s*```.*?(?:^\s*```|\Z)", "", message).splitlines():
        bare = re.sub(r"(`[^`]*`)|\*\*", lambda found: found[1] or "", re.sub(r"\[([^\]]+)\]\([^)]*\)", r"\1", line))
        bare = re.sub(_COURTESY, "", bare if bare.isascii() else re.sub(_EMOJI, "", bare)).rstrip()
        if re.search(r"\w", bare) and not bare.lstrip().startswith("|"):
            is_heading = re.match(r"#+ |\*\*[^*]+\*\*:?\s*$", line)
            yield f"{bare.strip('#: ')}:" if is_heading else bare


def _with_rows_as_items(message: str) -> str:
    bodies = re.sub(r"(?m)^\s*\|.*\n\s*\|[-:| ]+$", "", message)
    return re.sub(r"(?m)^\s*\|(.*)\|\s*$", lambda row: "- " + ", ".join(map(str.strip, row[1].split("|"))), bodies)


def _list_under(heading: str, lines: list[str]) -> list[str]:
    """The outer items of the last list whose heading matches. Also a list that follows the colon on the same line."""
    found: list[str] = []
    for number, line in enumerate(lines):
        label, colon, rest = line.rpartition(". ")[2].partition(":")
        if not (colon and len(label) < 90 and _says(heading, re.sub(_NOTHING_LEFT, "", f"{label.lower()}:"))):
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
            is_past = sum(bool(re.match(r"[A-Z]\w+ed\b", item)) for item in items) > len(items) / 2
            found = found if is_past else [item.rstrip(":") for item in items] or found
    return found


def _gist(lines: list[str]) -> str:
    parts = [re.sub(_ANNOUNCES, "", re.sub(f"^{_ITEM_START}", "", line)).strip() for line in lines]
    # A heading or a lead-in is left with nothing under it where code or a table stood.
    parts = [
        part
        for part, following in zip(parts, [*parts[1:], ""], strict=False)
        if part and not (part.endswith(":") and following.endswith(":") and len(part) < 40)
    ]
    while parts and parts[-1].endswith(":"):
        parts.pop()
    whole = " ".join(part if part.endswith((".", "!", "?", ":", "。", ";")) else f"{part};" for part in parts).rstrip(
        ";"
    )
    if len(whole) <= _OPENING + _CLOSING:
        return " ".join(whole.split())
    close = whole[-_CLOSING:]
    start = re.search(r"[.!?;。] (?=.{30})", close) or re.search(" ", close)
    opening = re.sub(r"(?<=[.!?;。]) [^.!?;。]{0,100}$| \S{0,40}$", "", " ".join(whole[:_OPENING].split()), count=1)
    return f"{opening} … {close[start.end() if start else 0 :]}"
