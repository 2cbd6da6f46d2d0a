"""Taking in one event of a conversation. It runs after every tool call, so it imports little and does one insert."""

import re

from dhee.memory.text import capture
from dhee.store import conversations
from dhee.store.database import Database
from dhee.store.events import Event

_KEPT = 4000  # characters of a tool's input, and of its output
_OUR_TOOLS = (
    r"(?:mcp_+)?dhee_+(?!(?:dhee_)?(?:bash|read|grep)$).*"  # What these answer is stored already, and would echo.
)


def trimmed(event: Event) -> Event:
    """Masked, and with the middle of a tool's long text left out."""

    def cut(text: str) -> str:
        text = capture.clean(text if len(text) < 16 * _KEPT else f"{text[: 8 * _KEPT]}\n{text[-8 * _KEPT :]}")
        return text if len(text) <= _KEPT else f"{text[: _KEPT // 4]}\n[... cut ...]\n{text[-_KEPT * 3 // 4 + 15 :]}"

    if event.tool is None:
        return event._replace(text=capture.clean(event.text[: 1 << 20]).strip())
    output = "" if "dhee_" in event.tool and re.fullmatch(_OUR_TOOLS, event.tool) else cut(event.output)
    return event._replace(text=cut(event.text), tool=capture.clean(event.tool), output=output)


def add(db: Database, host: str, session: str, folder: str, now: float, event: Event) -> None:
    event = trimmed(event)
    if event.tool or event.text:
        with db.transaction(durable=False):
            conversations.capture(db, conversations.ensure(db, host, session, folder, now), now, event)
