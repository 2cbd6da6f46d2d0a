"""What a hook has no time for. A short-lived process does it, one at a time for each host and folder."""

import fcntl
import os
import sys
import zlib
from contextlib import suppress

from dhee.store.settings import find_home


def start(host: str, folder: str) -> None:
    spawn(str(zlib.crc32(os.fsencode(host + folder)) % 256), __name__, host, folder)


def spawn(name: str, module: str, *arguments: str) -> None:
    """Run a module in the background, unless the errand of this name is running. Its standard input is its lock."""
    home = find_home()
    with suppress(OSError):
        os.makedirs(home.file("errands"), mode=0o700, exist_ok=True)
        lock = os.open(home.file(f"errands/{name}"), os.O_CREAT, 0o600)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)

        import subprocess  # Not os.posix_spawn: the Pythons of uv and conda lack its `setsid`.

        # It holds none of the hook's pipes, since a host waits until those are closed.
        quiet, argv = subprocess.DEVNULL, [sys.executable, "-P", "-m", module, *arguments]
        subprocess.Popen(argv, stdin=lock, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True)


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
    run(*sys.argv[1:])
