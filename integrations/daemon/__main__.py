"""Started by `client.start`, with the data folder and the settings file as arguments."""

import os
import sys

from dhee.integrations.daemon.lock import sign, take_lock
from dhee.store.settings import Home

if __name__ == "__main__":
    home = Home(*sys.argv[1:])
    lock = take_lock(home)
    if lock is not None and os.fork() == 0:
        os.setsid()
        sign(lock, os.getpid())
        from dhee.integrations.daemon.server import serve

        serve(home)
