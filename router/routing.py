"""Output in; a pointer and a digest out."""

from collections.abc import Iterable
from typing import TypedDict

from dhee.memory import places
from dhee.memory.core import Memory
from dhee.memory.text.secrets import mask
from dhee.router.running import Ending
from dhee.router.spool import Spool
from dhee.store import paths, pointers
from dhee.store.errors import UsageError
from dhee.store.text import count_tokens, plural, valid

BUDGET = 300
LIFETIME = 30 * 86_400
TOTAL = 1 << 30


class Routed(TypedDict):
    digest: str
    ptr: str
    path: str
    exit_code: int | None


def keep(memory: Memory, data: bytes, command: str) -> str:
    """The path of a new pointer to `data`."""
    with Spool(data) as spool:
        return paths.join(places.POINTERS, _store(memory, "S", spool.blocks(), command, None).name)


def _store(
    memory: Memory, letter: str, blocks: Iterable[bytes], command: str, exit_code: int | None
) -> pointers.Pointer:
    now = memory.clock()
    with memory.db.transaction(durable=False):
        project = memory.own_project()
    pointer = pointers.store(
        memory.db,
        letter,
        blocks,
        at=now,
        project=project and project.id,
        command=mask(valid(command)),
        exit_code=exit_code,
    )
    pointers.expire(memory.db, now, lifetime=LIFETIME, total=TOTAL)
    return pointer


def route(
    memory: Memory, output: Spool, command: str, ending: Ending | None, budget: int | None, root: str | None
) -> Routed:
    budget = BUDGET if budget is None else budget
    if budget < 40:
        raise UsageError(f"the budget is {budget}; a digest needs at least 40 tokens")
    pointer = _store(memory, "B", output.blocks(), command, ending and ending.exit_code)
    path = paths.join(places.POINTERS, pointer.name)
    lines = mask(
        pointers.read(memory.db, pointer, max(0, pointer.size - 100_000), 100_000).decode(errors="replace")
    ).splitlines()
    head = f"exit {ending.exit_code if ending else 'unknown'}; {plural(pointer.size, 'byte')}"
    foot = f"More: {root}{path}" if root else f"More: dhee shell 'cat {path}'"
    kept: list[str] = []
    while lines and count_tokens("\n".join([head, lines[-1], *kept, foot])) <= budget:
        kept.insert(0, lines.pop())
    return Routed(digest="\n".join([head, *kept, foot]), ptr=pointer.name, path=path, exit_code=pointer.exit)
