"""The errors a user can meet. Each carries its message, its errno for the mount and its exit code."""

import errno as codes
import os


class DheeError(Exception):
    """A failure whose message names the cause and the next step."""

    errno = codes.EIO
    exit_code = 1


class UsageError(DheeError):
    errno = codes.EINVAL
    exit_code = 2


class Invalid(DheeError):
    """The request was well formed, and its content cannot be used."""

    errno = codes.EINVAL


class PathError(DheeError):
    """An error about a path, as a file system would report it. A `reason` replaces the stock wording of `errno`."""

    def __init__(self, errno: int, path: str, reason: str = "") -> None:
        self.errno = errno
        self.path = path
        self.reason = reason or os.strerror(errno)
        super().__init__(f"{path}: {self.reason}")


class NotFound(PathError):
    def __init__(self, path: str, reason: str = "") -> None:
        super().__init__(codes.ENOENT, path, reason)


class Refused(PathError):
    def __init__(self, path: str, reason: str) -> None:
        super().__init__(codes.EPERM, path, reason)


class StoreError(DheeError):
    """The database cannot be used: it is locked, damaged, full or from a newer release."""

    def __init__(self, message: str, errno: int = codes.EIO, *, is_damage: bool = False) -> None:
        super().__init__(message)
        self.is_damage = is_damage
        self.errno = errno


class Locked(StoreError):
    """Another process is writing, and did not finish in time."""

    def __init__(self, message: str) -> None:
        super().__init__(message, codes.EBUSY)


class ModelUnavailable(DheeError):
    """A model is not in the cache and cannot be downloaded or reached. Search goes on without it."""


class LlmUnavailable(DheeError):
    """No model of a chain answered. Sleep goes on without one, and asks again in a later cycle."""


class NoUsableReply(LlmUnavailable):
    """A model was reached, but refused this prompt or gave a broken reply. The call may have been charged for."""


class Unfinished(UsageError):
    """A command line that more lines could complete."""
