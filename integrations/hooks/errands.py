"""What a hook has no time for. A short-lived process does it, one at a time for each host and folder."""

import fcntl
import os
import sys
import zlib
from contextlib import suppress

from dhee.store.settings import find_home


def start(host: str, folder: str) -> None:
    home = find_home()
    with suppress(OSError):
        os.makedirs(home.file("errands"), mode=0o700, exist_ok=True)
        lock = os.open(home.file(f"errands/{zlib.crc32(os.fsencode(host + folder)) % 256}"), os.O_CREAT, 0o600)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.set_inheritable(lock, True)  # It is held for as long as the errand runs.
        # A host waits until a hook's pipes are closed, so the errand must not keep them.
        quiet = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in (0, 1, 2)]
        argv = [sys.executable, "-P", "-m", __name__, host, folder]
        os.posix_spawn(sys.executable, argv, os.environ, file_actions=quiet, setsid=True)


def run(host: str, folder: str) -> None:
    from dhee.integrations import logs
    from dhee.integrations.access import Access
    from dhee.integrations.daemon import client
    from dhee.integrations.daemon.remote import fetch_models
    from dhee.integrations.hosts import upkeep
    from dhee.integrations.importers import documents
    from dhee.memory.team import folders
    from dhee.store.settings import switched_on

    access = Access("daemon", agent=host)  # It too works unasked, and in no hurry.

    def start_daemon() -> None:
        if not switched_on("DHEE_NO_DAEMON"):
            client.start(access.home)

    def ingest() -> None:
        memory = access.memory(folder=folder)
        if memory.checkout and memory.checkout.root:
            documents.refresh(memory, memory.checkout.root)
            folders.own(memory)

    chores = (start_daemon, ingest, lambda: upkeep.tend(access, host), lambda: fetch_models(access.home.settings()))
    for chore in chores:
        try:
            if os.path.isdir(access.home.data):
                chore()
        except Exception as error:  # noqa: BLE001
            logs.record(access.home, error)


if __name__ == "__main__":
    os.chdir("/")
    run(*sys.argv[1:])
