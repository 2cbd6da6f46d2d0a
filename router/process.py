"""Running a command and taking in what it prints."""

import os
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from dhee.router.spool import Spool

TIMED_OUT = 124
_GRACE = 2.0  # seconds between asking a process group to end and killing it
_LINGER = 0.5  # seconds to go on reading after the command exits, in case a background job still writes


class Ending(NamedTuple):
    exit_code: int
    how: str = ""  # why it was stopped, if it did not exit by itself


def through_shell(line: str) -> list[str]:
    return [shutil.which("bash") or "/bin/sh", "-c", line]


def run(
    argv: Sequence[str],
    output: Spool,
    *,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    inherit_stdin: bool = False,
    interrupted: Callable[[], int | None] = lambda: None,
) -> Ending:
    """Both streams go to `output` in the order written. `interrupted` is polled for a signal to pass on."""
    try:
        child = subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=None if inherit_stdin else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        output.write(os.fsencode(f"{argv[0]}: {'command not found' if missing else error.strerror}\n"))
        return Ending(127 if missing else 126)
    with child:
        try:
            forced = _follow(child, output, timeout, interrupted)
        except BaseException:
            _signal_group(child, signal.SIGKILL)
            raise
    code = child.returncode
    return forced or (Ending(code) if code >= 0 else Ending(128 - code, f"killed by {_name(-code)}"))


def _follow(
    child: "subprocess.Popen[bytes]", output: Spool, timeout: float | None, interrupted: Callable[[], int | None]
) -> Ending | None:
    assert child.stdout is not None
    pipe, watch = child.stdout.fileno(), select.poll()
    watch.register(pipe)
    started, give_up = time.monotonic(), float("inf")
    forced: Ending | None = None
    reading = True
    while (now := time.monotonic()) < give_up:
        if forced is None and (number := interrupted()):
            forced, give_up = Ending(128 + number, f"interrupted by {_name(number)}"), now + _GRACE
            _signal_group(child, number)
        elif forced is None and timeout is not None and now - started > timeout and child.poll() is None:
            forced, give_up = Ending(TIMED_OUT, f"timed out after {timeout:g} s"), now + _GRACE
            _signal_group(child, signal.SIGTERM)
        if not reading:
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.05)
                break
        elif watch.poll(50):
            data = os.read(pipe, 1 << 20)
            output.write(data)
            reading = bool(data)
        if forced is None and child.poll() is not None:
            give_up = min(give_up, now + _LINGER)
    if forced:
        _signal_group(child, signal.SIGKILL)
    elif reading:  # A job in the background still has the pipe, and would die at its next write if nobody read it.
        drain = ["/bin/sh", "-c", "exec 3<&0; cat <&3 >/dev/null 2>&1 &"]
        subprocess.run(drain, stdin=pipe, stdout=subprocess.DEVNULL, start_new_session=True, check=False)
    return forced


def _signal_group(child: "subprocess.Popen[bytes]", number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, number)


def _name(number: int) -> str:
    return signal.Signals(number).name if number in set(signal.Signals) else f"signal {number}"
