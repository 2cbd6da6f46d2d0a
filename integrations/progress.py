"""Progress of long work, on stderr: a bar at a terminal, and a line every few seconds elsewhere."""

import sys
from typing import TYPE_CHECKING, NoReturn

from dhee.integrations.daemon.remote import fetch_models
from dhee.memory.core import Memory
from dhee.memory.search import upgrade
from dhee.store.models import hub
from dhee.store.search import vectors

if TYPE_CHECKING:
    from tqdm import tqdm


def bar(what: str, unit: str, total: int | None = None, *, shown: bool = True) -> "tqdm[NoReturn]":
    from tqdm import tqdm

    hub.prepare_progress_bars()
    terminal = bool(sys.stderr and sys.stderr.isatty())
    return tqdm(
        desc=what,
        unit=f" {unit}",
        total=total,
        disable=not shown,
        leave=False,
        delay=0.5 if terminal else 2,
        mininterval=0.1 if terminal else 2,
    )


def index(memory: Memory, *, shown: bool = True, retry: bool = False) -> int:
    """Embed the whole backlog, and return the number of passages in it."""
    upgrade.catch_up(memory)
    total = vectors.backlog(memory.db, memory.settings.vector_space)
    fetch_models(memory.settings, retry=retry)
    with bar("Embedding", "passages", total, shown=shown) as progress:
        while left := memory.models.catch_up():
            progress.update(max(0, total - left - progress.n))
    return total
