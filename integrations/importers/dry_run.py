"""A dry run does the real work, and takes it back."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress


class _DryRun(Exception):
    """Rolls a transaction back."""


@contextmanager
def undone_if(dry: bool, transaction: AbstractContextManager[object]) -> Iterator[None]:
    with suppress(_DryRun), transaction:
        yield
        if dry:
            raise _DryRun
