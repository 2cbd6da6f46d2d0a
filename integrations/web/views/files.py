"""The tree and its verbs."""

from collections.abc import Mapping

from dhee.memory.core import Memory
from dhee.memory.past import provenance
from dhee.shell.command import verb_table
from dhee.shell.interpreter import run_verb
from dhee.store import paths
from dhee.store.errors import NotFound, UsageError
from dhee.store.text import decode, is_text
from dhee.vfs import lookup
from dhee.vfs.tree import Tree

SHOWN = 256 * 1024  # bytes of a file
_LISTED = 1000


def verb(memory: Memory, name: str, words: list[str]) -> Mapping[str, object]:
    if name not in verb_table():
        raise UsageError(f"'{name}' is no verb")
    return run_verb(memory, name, words).data


def search(memory: Memory, query: str) -> object:
    found = verb(memory, "recall", ["--explain", "--limit=10", "--", query])
    return {**found, "context": verb(memory, "provision", [f"--task={query}"])}


def browse(memory: Memory, path: str) -> object:
    tree = Tree(memory)
    physical, entry = lookup.resolve(tree, path)
    shown = path if physical.startswith("/.") else physical
    if entry and entry.is_dir:
        entries = tree.entries(physical)
        listed = [
            {
                "name": e.name,
                "path": paths.join(shown, e.name),
                "is_dir": e.is_dir,
                "is_link": e.is_link,
                "size": e.size,
            }
            for e in entries[:_LISTED]
        ]
        return {"path": shown, "entries": listed, "more": len(entries) - len(listed)}
    why = provenance.explain_path(tree, physical)
    if entry is None and why is None:
        raise NotFound(path)
    data = tree.open(physical).read(0, SHOWN) if entry else b""
    text = decode(data) if is_text(data) else None
    return {"path": shown, "text": text, "is_cut": bool(entry and entry.size > SHOWN), "why": why}
