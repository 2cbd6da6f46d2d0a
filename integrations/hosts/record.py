"""What `dhee install` has done, so that it can be kept fresh and undone."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypedDict

from dhee.store import host_files
from dhee.store.host_files import alone
from dhee.store.settings import INSTALLED, Home


class Written(TypedDict):
    backup: str | None  # of the file as the user had it; None if there was none
    mark: str  # a hash of what was written
    restorable: bool  # whether the backup lacks only our change


class Wired(TypedDict):
    since: float
    variables: dict[str, str]  # as `dhee install` saw them; whoever undoes it or keeps it up may see others


class Record(TypedDict):
    hosts: dict[str, dict[str, Wired]]  # by host, and then by `Setup.key`, since a user may have several homes
    files: dict[str, Written]
    exported: list[str]  # skills' folders


def read(home: Home) -> Record:
    record = Record(hosts={}, files={}, exported=[])
    with suppress(OSError, ValueError, TypeError), open(home.file(INSTALLED), "rb") as file:
        record.update(json.load(file))
    return record


@contextmanager
def editing(home: Home) -> Iterator[Record]:
    with alone(home.file(f"{INSTALLED}.lock")):
        record = read(home)
        before = json.dumps(record, indent=1)
        try:
            yield record
        finally:
            if (after := json.dumps(record, indent=1)) != before:
                host_files.replace(home.file(INSTALLED), after.encode())
