"""The core: what every feature is made with, and the one way to change a document."""

from dhee.memory.core.memory import Caller, Llm, Memory, Outside
from dhee.store.documents import Document, Writer

__all__ = ["Caller", "Document", "Llm", "Memory", "Outside", "Writer"]
