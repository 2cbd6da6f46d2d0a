"""The core: what a feature is declared with, the registry, and the one way to change a document."""

from dhee.memory.core.declarations import Area, Feature, Kind, computed, late
from dhee.memory.core.memory import Caller, Door, Llm, Memory, Outside
from dhee.memory.core.registry import kind_of
from dhee.memory.core.routes import Blank, Content, Dir, DirEntry, File, Link, View
from dhee.memory.core.verbs import Answer, Flag, Tool, verb
from dhee.store.documents import Attributes, Document, Writer

__all__ = [
    "Answer", "Area", "Attributes", "Blank", "Caller", "Content", "Dir", "DirEntry", "Document", "Door", "Feature",
    "File", "Flag", "Kind", "Link", "Llm", "Memory", "Outside", "Tool", "View", "Writer", "computed", "kind_of",
    "late", "verb",
]  # fmt: skip
