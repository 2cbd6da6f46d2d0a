"""A reply is plain text that a host will show whole."""

from pydantic import ValidationError

from dhee.memory.core import Memory
from dhee.router import outputs
from dhee.store.errors import StoreError

LONGEST = 24_000


def capped(memory: Memory, text: str, command: str) -> str:
    """A longer reply is kept behind a pointer, so that getting the rest does not run the command again."""
    if len(text) <= LONGEST - 50:  # The library puts a few words before an error.
        return text
    head = text[: LONGEST - 300]
    head = head[: head.rfind("\n") + 1] or head
    try:
        pointer = outputs.keep(memory, text.encode(errors="replace"), command)
    except StoreError as error:
        return f"{head}\n[cut: {len(text) - len(head):,} more characters, which could not be kept: {error}]"
    lines = head.count("\n")
    rest = f"tail -n +{lines + 1}" if lines else f"tail -c +{len(head.encode(errors='replace')) + 1}"
    return f"{head}\n[cut: {len(text) - len(head):,} more characters. For the rest: dhee_shell {rest} {pointer}]"


def complaint(error: ValidationError) -> str:
    """The first wrong argument, in one line."""
    first = error.errors()[0]
    said = "input should be a list" if first["type"] == "sequence_str" else first["msg"].lower()
    return f"`{first['loc'][0]}`: {said.replace('keyword argument', 'field')}"
