"""One sync. Each machine builds on the log as it has just fetched it, so git itself never has anything to merge."""

import json
from typing import Protocol, TypedDict

from dhee.memory.core import Memory
from dhee.memory.sync import items, push
from dhee.memory.sync.pull import Receiver
from dhee.memory.sync.push import Sent
from dhee.store import synced
from dhee.store.entries.log import Log
from dhee.store.errors import Invalid
from dhee.store.text import fingerprint
from dhee.store.version import VERSION

FILE = "entries.jsonl"
_LONGEST_LINE = 160 << 20
_ATTEMPTS = 6
_FORMAT = "format"  # A release that writes what this one would misread adds an entry of this id.


class Remote(Protocol):
    @property
    def version(self) -> str:
        """Of the log, as it was last fetched or pushed."""

    def latest_version(self) -> str:
        """Asked without fetching the log."""

    def fetch(self) -> bytes:
        """The log as it is there now."""

    def push(self, log: bytes) -> bool:
        """False if another machine has pushed since `fetch`."""

    def merge_text(self, base: str, ours: str, theirs: str) -> str | None:
        """None if the two changed the same lines."""


class SyncReport(TypedDict):
    sent: int
    received: list[str]
    notices: list[str]


def sync(memory: Memory, remote: Remote, machine: str) -> SyncReport:
    """Nothing is changed here until the push has gone through."""
    last = json.loads(synced.in_sync(memory.db) or "{}")
    if last.get("state") == _state(memory) and last["version"] == remote.latest_version():
        return SyncReport(sent=0, received=[], notices=last["notices"])
    for _ in range(_ATTEMPTS):
        data, log = remote.fetch(), Log()
        log.load(FILE, data, longest=_LONGEST_LINE)
        if _FORMAT in log.entries:
            raise Invalid(
                "another machine syncs with a newer release of Dhee; nothing was changed, so upgrade this one"
            )
        state, sent = _state(memory), push.Sender(memory, log, machine, remote.merge_text).run()
        if not sent.new or remote.push(_without_forgotten([*data.splitlines(), *(v.line for v in sent.new)], log)):
            receiver = Receiver(memory, log, sent)
            receiver.run()
            # What was received has changed the store, so it is looked at again. The state is always taken first.
            left = Sent([], {}, set(), sent.notices)
            if _state(memory) != state or receiver.received:
                state, left = _state(memory), push.Sender(memory, log, machine, remote.merge_text).run()
            if not left.new:
                _note_in_sync(memory, state, remote.version, [*map(str, log.faults), *left.notices])
            return SyncReport(
                sent=len(sent.changed), received=receiver.received, notices=[*map(str, log.faults), *sent.notices]
            )
    raise Invalid("other machines keep pushing first; nothing was changed here, so run `dhee sync` again")


def _state(memory: Memory) -> str:
    """A new release may mask, and so send, the same documents differently."""
    return fingerprint(repr([VERSION, *synced.state(memory.db, items.STORED_KINDS)]).encode()).hex()


def _note_in_sync(memory: Memory, state: str, version: str, notices: list[str]) -> None:
    """The next sync need only see that neither side has changed since."""
    with memory.db.transaction(durable=False):
        synced.set_in_sync(memory.db, json.dumps({"state": state, "version": version, "notices": notices}))


def _without_forgotten(lines: list[bytes], log: Log) -> bytes:
    forgotten = {name for name, entry in log.entries.items() if push.is_forgotten(entry)}
    erased = {
        version.line
        for name, entry in log.entries.items()
        if name in forgotten or name.rpartition(":")[0] in forgotten
        for version in entry.versions.values()
        if not version.body.extra.get("forgotten")
    }
    return b"".join(line + b"\n" for line in lines if line.strip() not in erased)
