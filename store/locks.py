"""One process at a time, for work that is longer than a transaction."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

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
