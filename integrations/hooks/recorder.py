"""The background process that records what hooks could not: events that met a locked store, and very long turns."""

import fcntl
import os
import sys
import time

from dhee.integrations import logs
from dhee.integrations.access import Access
from dhee.memory.episodes import captured_events
from dhee.memory.episodes.conversations import close
from dhee.store import conversations, deferred
from dhee.store.errors import Locked
from dhee.store.times import DAY


def catch_up(access: Access) -> None:
    captured_events.take_all_deferred(access.db)
    for conversation in reversed(conversations.stopped(access.db)):
        close(access.memory(folder=conversation.folder, agent=conversation.host), conversation)


def _run(access: Access) -> None:
    """Wait up to a day for the store, which a suspended command may hold. The next hook then starts a new recorder."""
    give_up = time.monotonic() + DAY
    while os.path.exists(access.db.path) and time.monotonic() < give_up:
        try:
            with access.db.impatient():
                catch_up(access)
        except Locked:
            time.sleep(0.2)
            continue
        access.refresh_exports()
        # A hook that ran meanwhile found our lock held and started no recorder. So unlock, and then look once more.
        fcntl.flock(sys.stdin, fcntl.LOCK_UN)
        if not (deferred.names(access.db) or conversations.stopped(access.db)):
            return
        fcntl.flock(sys.stdin, fcntl.LOCK_EX)


if __name__ == "__main__":
    own_access = Access("daemon", agent="dhee")
    try:
        _run(own_access)
    except Exception as error:  # noqa: BLE001
        logs.record(own_access.home, error)
