"""The `<dhee v="1">` block: what goes into it, and its text."""

from collections.abc import Iterable
from typing import NamedTuple

from dhee.memory.core import Document, places
from dhee.memory.learnings import learnings
from dhee.memory.text.secrets import mask
from dhee.store import times
from dhee.store.text import fingerprint


class Piece(NamedTuple):
    document: Document
    line: int
    text: str
    score: float
    once_for: str = ""  # a message's id: it is given to each agent once, and not to each conversation

    @property
    def mark(self) -> bytes:
        """What it is known by within a conversation, and among its copies."""
        return fingerprint((self.once_for or " ".join(self.text.split())).encode())[:8]


def render(pieces: Iterable[Piece]) -> str:
    """One element for each document, in the order of their first pieces."""
    by_document: dict[int, list[Piece]] = {}
    for piece in pieces:
        by_document.setdefault(piece.document.id, []).append(piece)
    elements = [_element(own[0].document, sorted(own, key=lambda piece: piece.line)) for own in by_document.values()]
    return "\n".join(['<dhee v="1">', *elements, "</dhee>"]) if elements else ""


def _element(document: Document, pieces: list[Piece]) -> str:
    tag = _tag(document)
    path = _attribute(document.path)
    dated = f' at="{times.day(document.at)}"' if document.kind in (places.NOTE, places.HANDOFF) else ""
    if document.kind != places.ARTIFACT and document.origin and (source := document.attributes.get("source")):
        dated += f' imported="{_attribute(source)}"'
    if document.kind in (places.ENTRY, places.LEARNING) and (author := document.attributes.get("author")):
        dated += f' author="{_attribute(author)}"' + ' conflict="true"' * (
            document.attributes.get("digest") == places.IN_CONFLICT
        )
    lines, following = [], None
    for piece in pieces:
        if following is not None and piece.line > following + (document.kind != places.ARTIFACT):
            lines.append("…")
        lines.append(_escaped(piece.text))
        following = piece.line + piece.text.count("\n") + 1
    return f'<{tag} path="{path}"{dated}>' + "\n".join(lines) + f"</{tag}>"


def _attribute(text: str) -> str:
    return _escaped(text).replace('"', "&quot;").replace(">", "&gt;").replace("\n", "&#10;")


def _tag(document: Document) -> str:
    if document.kind in (places.LEARNING, places.SKILL_FILE):
        return "skill" if learnings.is_skill(document) else "lesson"
    if document.kind == places.NOTE:
        return "reminder" if places.is_reminder(document.path) else "note"
    return {places.ARTIFACT: "doc", places.BROADCASTS: "inbox", places.ENTRY: "team"}.get(document.kind, document.kind)


_UNPRINTABLE = {code: " " for code in range(32) if chr(code) not in "\n\t"}


def _escaped(text: str) -> str:
    return mask(text).translate(_UNPRINTABLE).replace("&", "&amp;").replace("<", "&lt;").replace("]]>", "]]&gt;")
