"""The one lock over the mount's inodes and open files.

An operation holds the lock throughout, except while it waits for the store. Most operations are answered from the
cache faster than a thread could be woken, so the adapter first tries each one with `attempt`, and runs it again on a
thread if it has to wait. An operation must therefore be safe to repeat up to its first wait.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class WouldWait(Exception):
    """The attempted operation has to wait. Call `StateLock.run` with it, on a thread."""


class StateLock:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._may_wait = True  # whether the present holder may

    def attempt(self, operation: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        with self._lock:
            self._may_wait = False
            return operation(*arguments)

    def run(self, operation: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        with self._lock:
            self._may_wait = True
            return operation(*arguments)

    def expect_wait(self) -> None:
        """End an attempt here, ahead of a change that must not be made twice."""
        if not self._may_wait:
            raise WouldWait

    @contextmanager
    def released(self) -> Iterator[None]:
        """Let other operations run. The code inside must not touch an inode, a handle or a draft."""
        self.expect_wait()
        self._lock.release()
        try:
            yield
        finally:
            self._lock.acquire()
            self._may_wait = True
