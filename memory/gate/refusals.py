"""A refused write leaves its reason and its text in /errors. If the gate refused it, the text waits for review."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dhee.memory.core import Memory
from dhee.memory.gate import Gated
from dhee.store import refusals
from dhee.store.errors import DheeError, NotFound, PathError
from dhee.store.text import is_text


class FileExists(PathError):
    """An ordinary answer to `mv -n`, and no refusal."""

    def __init__(self, path: str) -> None:
        super().__init__(errno.EEXIST, path)


@contextmanager
def attempt(memory: Memory, path: str, data: bytes | None = None, *, append: bool = False) -> Iterator[None]:
    """Keep the reason and the text if the write inside is refused."""
    try:
        yield
    except DheeError as error:
        if memory.db.writing or isinstance(error, FileExists | NotFound):
            raise  # An outer attempt will see it, after the rollback; or it is an ordinary answer.
        if isinstance(error, Gated) and data and data.strip() and is_text(data):
            error = _hold(memory, path, memory.bytes_at(path) + data if append else data, error)
        refusals.add(memory.db, refusals.Refusal(memory.clock(), path, str(error), data or b""))
        raise error from None


def _hold(memory: Memory, path: str, data: bytes, error: Gated) -> DheeError:
    from dhee.memory.gate.held_writes import hold

    with suppress(DheeError):
        return PathError(error.errno, path, f"{error.reason}. The text waits as {hold(memory, path, data).path}")
    return error
