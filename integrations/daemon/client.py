"""Talking to the daemon: one JSON line each way over a unix socket in the data folder.

Every command imports this, so it takes `_socket`, and `json` only when there is something to parse.
"""

import _socket
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from dhee.integrations.daemon.lock import holder
from dhee.store.errors import DheeError, Invalid, ModelUnavailable
from dhee.store.settings import LOG, Home, switched_on
from dhee.store.version import VERSION

SOCKET = "daemon.sock"
FILESYSTEM = "fuse.dhee"

Reply = dict[str, Any]


class Unreachable(DheeError):
    """No daemon answered."""


class OtherVersion(Unreachable):
    def __init__(self, version: str) -> None:
        super().__init__(f"the daemon is Dhee {version}, and this is {VERSION}; run `dhee daemon stop`")
        from packaging.version import Version

        self.is_older = Version(version) < Version(VERSION)


@contextmanager
def address(home: Home) -> Iterator[str]:
    """A socket's path has room for about 100 bytes, so a deep folder is named by a descriptor."""
    if len(os.fsencode(home.file(SOCKET))) < 100:
        yield home.file(SOCKET)
        return
    folder = os.open(home.data, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{SOCKET}"
    finally:
        os.close(folder)


def _exchange(home: Home, line: bytes, timeout: float) -> bytes:
    reply = b""
    try:
        connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            connection.settimeout(timeout)
            with address(home) as path:
                connection.connect(path)
            connection.sendall(line + b"\n")
            while not reply.endswith(b"\n") and (more := connection.recv(1 << 20)):
                reply += more
        finally:
            connection.close()
    except OSError as error:
        why = "does not answer" if isinstance(error, TimeoutError) else "is not running"
        raise Unreachable(f"the daemon {why}; run `dhee doctor`") from error
    if not reply.endswith(b"\n"):
        raise Unreachable(f"the daemon ended before it answered; see {home.file(LOG)}")
    return reply


def ask(home: Home, operation: str, *, timeout: float = 30.0, **arguments: object) -> Reply:
    import json

    request = json.dumps({"op": operation, "version": VERSION, "arguments": arguments})
    reply: Reply = json.loads(_exchange(home, request.encode(), timeout))
    if reply.get("error") == "version":
        raise OtherVersion(reply["version"])
    if "error" in reply:
        raise (ModelUnavailable if reply["error"] == "model" else Invalid)(reply["message"])
    return reply


def poke(home: Home, timeout: float) -> None:
    """Wait until the mount shows the last commit. If the daemon is slow or away, its own polling will."""
    with suppress(Unreachable):
        _exchange(home, b'{"op": "poke"}', timeout)


def status(home: Home) -> Reply | None:
    try:
        return ask(home, "status", timeout=5.0)
    except Unreachable:
        return None


def start(home: Home) -> Reply:
    """The status of a daemon of this version or a newer one, started if need be. It takes over an older one's mount."""
    if switched_on("DHEE_NO_DAEMON"):
        raise Unreachable("DHEE_NO_DAEMON is set, and this needs the daemon; unset it")
    running = status(home)
    if running and not OtherVersion(running["version"]).is_older:
        return running
    if running:
        stop(home)
    started = _launch(home)
    if running and running["mount"]:
        started = ask(home, "mount", folder=running["mount"])
    return started


def _launch(home: Home) -> Reply:
    import subprocess

    program = [sys.executable, "-P", "-m", "dhee.integrations.daemon", home.data, home.config]
    deadline = time.monotonic() + 30
    try:
        os.makedirs(home.data, mode=0o700, exist_ok=True)
        with open(home.file(LOG), "ab") as log:
            # The daemon forks, so this returns at once and leaves no child to wait for.
            subprocess.run(program, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd="/", check=False)
    except OSError as error:
        raise Unreachable(f"the daemon cannot start: {error.filename}: {error.strerror}") from error
    while holder(home) is not None and time.monotonic() < deadline:
        try:
            return ask(home, "status", timeout=5.0)
        except Unreachable as error:
            if isinstance(error.__cause__, TimeoutError):
                raise
        time.sleep(0.02)
    raise Unreachable(f"the daemon did not start; see {home.file(LOG)}")


def stop(home: Home) -> bool:
    """Whether there was one to stop. One that hangs is killed, which loses nothing that was acknowledged."""
    import signal

    process = holder(home)
    if not process:
        return False
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(process, number)
        deadline = time.monotonic() + 10
        while time.monotonic() < deadline:
            if holder(home) != process:
                return True
            time.sleep(0.02)
    raise Unreachable(f"the daemon, process {process}, does not end")


def mounts() -> dict[str, tuple[str, str]]:
    """The type and device of what is mounted at each folder. `os.path.ismount` cannot see a dead mount."""
    found = {}
    with suppress(OSError), open("/proc/self/mountinfo", "rb") as table:
        for line in table:
            fields = line.split()
            folder = re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), fields[4])
            found[os.fsdecode(folder)] = os.fsdecode(fields[fields.index(b"-", 6) + 1]), fields[2].decode()
    return found


def is_mounted(folder: str) -> bool:
    return mounts().get(folder, ("", ""))[0] == FILESYSTEM


def live_mount(home: Home) -> str | None:
    """Where this store's tree can be read right now."""
    folder = home.mount_point()
    return folder if folder and is_mounted(folder) and holder(home) else None
