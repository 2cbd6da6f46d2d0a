"""The background process that records what hooks could not: the events of a locked store, and very long turns."""

import fcntl
import os
import sys
import time
from typing import TYPE_CHECKING

from dhee.integrations.hooks import background
from dhee.store import conversations, deferred
from dhee.store.errors import Locked
from dhee.store.times import DAY

if TYPE_CHECKING:
    from dhee.integrations.access import Access


def start() -> None:
    background.spawn("recorder", __name__)


def catch_up(access: "Access") -> None:
    from dhee.memory.episodes import captured_events
    from dhee.memory.episodes.conversations import close

    captured_events.take_all_deferred(access.db)
    for conversation in reversed(conversations.stopped(access.db)):
        close(access.memory(folder=conversation.folder, agent=conversation.host), conversation)


def _run(access: "Access") -> None:
    """It waits as long as a suspended command is likely to hold the lock. After that, the next hook starts another."""
    give_up = time.monotonic() + DAY
    while os.path.exists(access.db.path) and time.monotonic() < give_up:
        try:
            with access.db.impatient():
                catch_up(access)
        except Locked:
            time.sleep(0.2)
            continue
        access.refresh_exports()
        # A hook that came after the last look found this errand running, and started no other.
        fcntl.flock(sys.stdin, fcntl.LOCK_UN)
        if not (deferred.names(access.db) or conversations.stopped(access.db)):
            return
        fcntl.flock(sys.stdin, fcntl.LOCK_EX)


def main() -> None:
    from dhee.integrations import logs
    from dhee.integrations.access import Access

    access = Access("daemon", agent="dhee")
    try:
        _run(access)
    except Exception as error:  # noqa: BLE001
        logs.record(access.home, error)


if __name__ == "__main__":
    main()
