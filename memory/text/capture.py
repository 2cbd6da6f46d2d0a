"""What is done to captured text before it is stored."""

import re

from dhee.memory.text.secrets import mask
from dhee.store.errors import UsageError
from dhee.store.text import valid


def without_injected(text: str) -> str:
    """Dhee's own context would echo for ever. Gemini hands the block back with its brackets escaped."""
    if ' path="/' in text:
        text = re.sub(r'<(note|lesson|skill|doc|handoff|reminder|inbox|task|team) path="/[^<>]*>[^<]*</\1>', "", text)
    if "dhee" not in text:
        return text
    return re.sub(r'(?s)(<|&lt;)dhee v=(?:"|\\"|&quot;)(?:(?!\1dhee v=).)*?\1/dhee(?:>|&gt;)', "", text)


def clean(text: str) -> str:
    return mask(valid(without_injected(text)).replace("\0", ""))


def required(text: str, what: str) -> str:
    """`text`, cleaned; an error if there is none."""
    if not isinstance(text, str) or not text.strip():
        raise UsageError(f"{what} is empty; give some text")
    cleaned = clean(text).strip()
    if not cleaned:
        raise UsageError(f"{what} is only Dhee's own injected context, which is stored already")
    return cleaned
