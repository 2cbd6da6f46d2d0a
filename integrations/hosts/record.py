"""What `dhee install` has done, so that it can be kept fresh and undone."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypedDict

from dhee.integrations import hosts
from dhee.store import host_files
from dhee.store.settings import INSTALLED, Home


class Written(TypedDict):
    backup: str | None  # the path of a copy of the file as the user had it; None if there was no file
    mark: str  # a hash of what was written
    restorable: bool  # whether our change is the only difference from the backup


class Wired(TypedDict):
    since: float
    variables: dict[str, str]  # as `dhee install` saw them; later commands may run with others


class Record(TypedDict):
    hosts: dict[str, dict[str, Wired]]  # by host, and then by `Host.key`, since a user may have several homes
    files: dict[str, Written]
    exported: list[str]  # the folders that hold copies of skills


def read(home: Home) -> Record:
    record = Record(hosts={}, files={}, exported=[])
    with suppress(OSError, ValueError, TypeError), open(home.file(INSTALLED), "rb") as file:
        record.update(json.load(file))
    return record


def wired(record: Record, *names: str) -> dict[hosts.Host, float]:
    """Each wired home of these hosts, or of all hosts, with the time when it was first wired."""
    homes = ((name, each) for name in names or hosts.NAMES for each in record["hosts"].get(name, {}).values())
    return {hosts.load(name, each["variables"]): each["since"] for name, each in homes}


@contextmanager
def editing(home: Home) -> Iterator[Record]:
    with host_files.alone(home.file(f"{INSTALLED}.lock")):
        record = read(home)
        before = json.dumps(record, indent=1)
        try:
            yield record
        finally:
            if (after := json.dumps(record, indent=1)) != before:
                host_files.replace(home.file(INSTALLED), after.encode())
