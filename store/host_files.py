"""Files beside the database: holding one as a lock, and writing one whole."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from dhee.store.errors import Invalid


@contextmanager
def alone(path: str, on_wait: Callable[[str], None] | None = None) -> Iterator[None]:
    """Hold the file as a lock. It waits for whoever is first, and tells `on_wait` who that is."""
    with ExitStack() as stack:
        try:
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            lock = stack.enter_context(open(path, "ab"))
            if on_wait and is_held(path):
                from dhee.store import lock_holders

                on_wait(f"waiting for {os.path.basename(path)}, which is held by {lock_holders.describe(path)}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError as error:
            raise Invalid(f"{path}: {error.strerror}; in a sandbox, write through MCP") from error
        yield


def is_held(path: str) -> bool:
    """Whether someone is `alone` with this file right now."""
    with suppress(FileNotFoundError), open(path, "rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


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
