"""Files beside the database: holding one as a lock, and writing one whole."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from dhee.store.errors import Invalid


@contextmanager
def alone(path: str) -> Iterator[None]:
    """Waits for whoever is first."""
    with ExitStack() as stack:
        try:
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            fcntl.flock(stack.enter_context(open(path, "ab")), fcntl.LOCK_EX)
        except OSError as error:
            raise Invalid(f"{path}: {error.strerror}; in a sandbox, write through MCP") from error
        yield


def replace(path: str, data: bytes, mode: int | None = None) -> None:
    """Whole or not at all. A link stays a link, and a file keeps its mode."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    mode = mode or (os.stat(path).st_mode & 0o777 if os.path.exists(path) else 0o600)
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
