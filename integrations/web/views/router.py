"""The router's calls. Looking at one here is no expansion: no model reads it."""

from dhee.integrations.web.views.files import SHOWN
from dhee.memory.core import Memory
from dhee.router import report
from dhee.router.digests.lines import visible
from dhee.store import calls as ledger
from dhee.store import pointers
from dhee.store.calls import Used
from dhee.store.errors import NotFound

_LISTED = 200


def _summary(memory: Memory, used: Used) -> dict[str, object]:
    pointer, made = pointers.find(memory.db, used.call.pointer), used.call
    told = {"ptr": made.pointer, "at": made.at, "tool": made.tool, "kind": made.kind, "exit": made.exit}
    return {**told, "command": pointer.command if pointer else "", **report.totals([used])}


def calls(memory: Memory) -> object:
    project = memory.project()
    seen = [used for used in ledger.since(memory.db, 0) if project is None or used.call.project == project.id]
    return {"totals": report.totals(seen), "calls": [_summary(memory, used) for used in reversed(seen[-_LISTED:])]}


def call(memory: Memory, ptr: str) -> object:
    pointer = pointers.find(memory.db, ptr)
    if pointer is None or pointer.expired:
        raise NotFound(ptr, "its output has expired, or was forgotten")
    half = SHOWN // 2
    parts = [(0, SHOWN)] if pointer.size <= SHOWN else [(0, half), (pointer.size - half, half)]
    raw = f"\n[{pointer.size - SHOWN:,} bytes are not shown]\n".join(
        visible(pointers.read(memory.db, pointer, *part)) for part in parts
    )
    return {"digest": pointers.digest(memory.db, pointer), "raw": raw}
