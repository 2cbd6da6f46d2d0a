"""The lines by which a forgotten text is known in other places, and those places."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from dhee.memory.core import Document, Memory, kind_of, places
from dhee.store import events, paths, pointers
from dhee.store.documents import erasure
from dhee.store.search import terms
from dhee.store.text import decode, is_text

_SHORTEST = 12  # characters; shorter lines stand in many documents by chance
_SHORTEST_PRINTED = 40  # The lines that tools print repeat far more.
_MOST = 40
_COMMONPLACE = 3  # A line of a conversation that stands in this many other episodes is a stock phrase.
_GONE = "[forgotten]"


class Quotes(NamedTuple):
    wholes: list[str]
    written: list[str]  # lines that someone wrote
    printed: list[str]  # lines of tool calls. Another episode that has one has only run the same thing.

    def blanked(self, text: str) -> str:
        """`text` without the lines that quote. A short quote goes alone, and not from within another word."""
        for whole in self.wholes:
            text = text.replace(whole, _GONE)
        long = [quote for quote in self.written if len(quote) >= _SHORTEST]
        for quote in set(self.written) - set(long):
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(quote)}(?![A-Za-z0-9])", _GONE, text)
        return "\n".join(_GONE if any(quote in line for quote in long) else line for line in text.split("\n"))


def of(memory: Memory, versions: dict[Document, list[bytes]]) -> Quotes:
    """Dhee's own headings and labels are left out, since every episode and handoff has them."""
    wholes: list[str] = []
    said: list[str] = []
    printed: list[str] = []
    for document, texts in versions.items():
        if kind_of(document).has_events:
            for event in events.of_episode(memory.db, document.id):
                (printed if event.tool else said).extend([event.text, event.output])
        elif own_words := kind_of(document).own_words:
            said += [own_words(decode(data)) for data in texts]
        else:
            wholes += [decode(data).strip() for data in texts if is_text(data)]
    lines = _longest(wholes, 4)
    written = [line for line in lines if len(line) >= _SHORTEST] or lines[:1]
    telling = [line for line in _longest(said, _SHORTEST) if not terms.is_small_talk(line)]
    doomed, held = {document.id for document in versions}, _holders(memory, telling)
    others = memory.documents.by_ids(list(set().union(*held.values()) - doomed))
    episodes = {number for number, other in others.items() if kind_of(other).has_events}
    written += [line for line in telling if len(held[line] & episodes) < _COMMONPLACE]
    return Quotes([whole for whole in wholes if len(whole) >= _SHORTEST], written, _longest(printed, _SHORTEST_PRINTED))


def _longest(texts: Iterable[str], shortest: int) -> list[str]:
    lines = {line.strip(" \t#-*>") for text in texts for line in text.splitlines()}
    telling = (line for line in lines if len(line) >= shortest and not re.search(r"([^\w\s])\1{7}", line))
    return [line[:200] for line in sorted(telling, key=lambda line: (-len(line), line))[:_MOST]]


def _holders(memory: Memory, lines: list[str]) -> dict[str, set[int]]:
    return {line.decode(): held for line, held in erasure.holders(memory.db, [s.encode() for s in lines]).items()}


def places_quoting(memory: Memory, quotes: Quotes) -> list[str]:
    written, printed = ([line.encode() for line in lines] for lines in (quotes.written, quotes.printed))
    if not (written or printed):
        return []
    held = _holders(memory, quotes.written + quotes.printed)
    found = set().union(*(held[line] for line in quotes.written))
    in_output = {episode for _, episode, output in events.outputs(memory.db) if any(line in output for line in written)}
    documents = memory.documents.by_ids(list(in_output.union(*held.values())))
    places_found = set()
    for number, document in documents.items():
        if number in found | in_output or not kind_of(document).has_events:
            is_now = number in in_output or any(line in memory.documents.read(document) for line in written + printed)
            places_found.add(document.path + ("" if document.live and is_now else " (in its history)"))
    raw: dict[bytes, set[str]] = {line: set() for line in written + printed}
    for pointer in pointers.live(memory.db):
        for block in pointers.blocks(memory.db, pointer):
            for line in filter(block.__contains__, raw):
                raw[line].add(paths.join(places.POINTERS, pointer.name))
    telling = (names for line, names in raw.items() if line in written or len(names) < _COMMONPLACE)
    return sorted(places_found.union(*telling))
