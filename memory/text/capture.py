"""What is done to captured text before it is stored."""

import re

from dhee.memory.text.secrets import mask
from dhee.store.errors import UsageError
from dhee.store.text import valid


def clean(text: str) -> str:
    """`text` without secrets, and without Dhee's own injected context, which would echo for ever."""
    if "dhee" in text:  # Gemini hands the block back with its brackets escaped.
        text = re.sub(r'(?s)(<|&lt;)dhee v=(?:"|\\"|&quot;)(?:(?!\1dhee v=).)*?\1/dhee(?:>|&gt;)', "", text)
    return mask(valid(text).replace("\0", ""))


def required(text: str, what: str) -> str:
    """`text`, cleaned; an error if there is none."""
    if not isinstance(text, str) or not text.strip():
        raise UsageError(f"{what} is empty; give some text")
    cleaned = clean(text).strip()
    if not cleaned:
        raise UsageError(f"{what} is only Dhee's own injected context, which is stored already")
    return cleaned
