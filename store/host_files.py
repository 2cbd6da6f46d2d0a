"""Files on the host's disk: using one as a lock, naming the holder of a lock, and writing one whole."""

import fcntl
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from dhee.store.errors import Invalid


@contextmanager
def alone(path: str, on_wait: Callable[[str], None] | None = None) -> Iterator[None]:
    """Hold the file as a lock. If another process holds it, tell `on_wait` which one, and wait."""
    with ExitStack() as stack:
        try:
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            lock = stack.enter_context(open(path, "ab"))
            if on_wait and is_held(path):
                on_wait(f"waiting for {os.path.basename(path)}, which is held by {lock_holder(path)}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError as error:
            raise Invalid(f"{path}: {error.strerror}; in a sandbox, write through MCP") from error
        yield


def is_held(path: str) -> bool:
    """Whether a process holds this file as a lock right now."""
    with suppress(FileNotFoundError), open(path, "rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def private(path: str, flags: int) -> int:
    """An `opener` for `open`, which creates files that only the user can read."""
    return os.open(path, flags, 0o600)


@contextmanager
def drafted(path: str, ending: str = "tmp") -> Iterator[str]:
    """Yield the name of a draft to write. It replaces `path` if the block succeeds, and is removed otherwise."""
    draft = f"{path}.{os.urandom(4).hex()}.{ending}"
    try:
        yield draft
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.unlink(draft)


def replace(path: str, data: bytes, mode: int | None = None) -> None:
    """Write a file whole or not at all. A symbolic link stays a link, and a file keeps its mode."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    mode = mode or (os.stat(path).st_mode & 0o777 if os.path.exists(path) else 0o600)
    with drafted(path) as draft, open(draft, "wb", opener=private) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
        os.chmod(draft, mode)


def read(path: str) -> bytes:
    """A file's bytes, or none if it does not exist."""
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read()
    return b""


def lock_holder(path: str, byte: int = 0) -> str:
    """Name the process that has locked this byte of a file, for a message to someone who waits.

    It is looked up in /proc/locks, because opening and closing the file would drop this process's own locks on it.
    """
    with suppress(OSError), open("/proc/locks", encoding="ascii") as table:
        held = rf"(?m)^\d+: \w+ +\w+ +WRITE +([1-9]\d*) \w+:\w+:{os.stat(path).st_ino} (\d+) (\w+)$"
        for process, first, last in re.findall(held, table.read()):
            if int(first) <= byte and (last == "EOF" or byte <= int(last)):
                return _process(process)
    return "another process"


def _process(number: str) -> str:
    with open(f"/proc/{number}/cmdline", "rb") as file:
        words = os.fsdecode(file.read()).split("\0")
    with open(f"/proc/{number}/stat", "rb") as file:
        is_suspended = file.read().rpartition(b") ")[2].startswith(b"T")
    program, *rest = words[1:] if words[1:] and os.path.basename(words[1]).startswith("dhee") else words
    # Only the words that name a command are shown. The other arguments may be private text.
    named = re.match(r" -P -m dhee\S*|(?: [a-z][a-z-]{1,11}(?!\S)){0,2}", "".join(f" {word}" for word in rest))
    command = f"{os.path.basename(program)}{named[0] if named else ''}"
    advice = f", which is suspended (`fg` or `kill -CONT {number}` resumes it)" if is_suspended else ""
    return f"process {number} ({command}){advice}"
