"""One daemon for each data folder. The kernel drops the lock when its holder dies, however it dies."""

import fcntl
import os
import time
from contextlib import suppress

from dhee.store.settings import Home

_LOCK = "daemon.lock"


def take_lock(home: Home) -> int | None:
    """Returns the descriptor that holds the lock, or None if another daemon has it."""
    os.makedirs(home.data, mode=0o700, exist_ok=True)
    lock = os.open(home.file(_LOCK), os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(20):  # Retry, since `holder` takes the lock for an instant, and an ending daemon still has it.
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            sign(lock, 0)
            return lock
        time.sleep(0.025)
    os.close(lock)
    return None


def sign(lock: int, process: int) -> None:
    with suppress(OSError):  # on a full disk
        os.pwrite(lock, b"%10d\n" % process, 0)


def holder(home: Home) -> int | None:
    """The id of the process that holds the lock, whether or not it answers. It is 0 while the daemon starts."""
    with suppress(FileNotFoundError), open(home.file(_LOCK), "rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return int(lock.read() or 0)
    return None
