"""Starting the short-lived processes that do what a hook has no time for."""

import fcntl
import os
import sys
import zlib
from contextlib import suppress

from dhee.store.settings import find_home


def start_upkeep(host: str, folder: str) -> None:
    """At most one runs for each host and folder."""
    _spawn(str(zlib.crc32(os.fsencode(host + folder)) % 256), "dhee.integrations.hosts.upkeep", host, folder)


def start_recorder() -> None:
    _spawn("recorder", "dhee.integrations.hooks.recorder")


def _spawn(lock_name: str, module: str, *arguments: str) -> None:
    """Run a module unless another process holds this lock. The new process holds the lock as its standard input."""
    home = find_home()
    with suppress(OSError):
        os.makedirs(home.file("errands"), mode=0o700, exist_ok=True)
        lock = os.open(home.file(f"errands/{lock_name}"), os.O_CREAT, 0o600)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)

        import subprocess  # Not os.posix_spawn: the Pythons of uv and conda lack its `setsid`.

        # The process must not inherit the hook's pipes, since a host waits until those are closed.
        quiet, argv = subprocess.DEVNULL, [sys.executable, "-P", "-m", module, *arguments]
        subprocess.Popen(argv, stdin=lock, stdout=quiet, stderr=quiet, cwd="/", start_new_session=True)
