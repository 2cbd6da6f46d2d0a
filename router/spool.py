"""Output as it arrives, in bounded memory. Past the limit, its head and tail are kept and the gap is marked."""

import os
from collections.abc import Iterator
from typing import IO, Self

from dhee.store.pointers import CHUNK

KEPT = 256 * 1024 * 1024
_IN_MEMORY = 16 * 1024 * 1024


class Spool:
    def __init__(self, data: bytes = b"", *, kept: int = KEPT) -> None:
        self.received = 0
        self._half = kept // 2
        self._memory = bytearray()  # the first bytes
        self._file: IO[bytes] | None = None  # the rest of the head, and then a ring that holds the tail
        self._in_memory = min(_IN_MEMORY, self._half)
        self.write(data)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def write(self, data: bytes) -> None:
        view = memoryview(data)
        while view:
            if self.received < self._in_memory:
                count = min(len(view), self._in_memory - self.received)
                self._memory += view[:count]
            else:
                if self._file is None:
                    import tempfile

                    self._file = tempfile.TemporaryFile()  # noqa: SIM115
                place, room = self._place(self.received)
                count = os.pwrite(self._file.fileno(), view[:room], place)
            self.received += count
            view = view[count:]

    @property
    def dropped(self) -> int:
        return max(0, self.received - 2 * self._half)

    @property
    def size(self) -> int:
        """The number of bytes that `blocks` yields."""
        return self.received - self.dropped + len(self._gap)

    @property
    def _gap(self) -> bytes:
        return b"\n[dhee: %d bytes are left out here]\n" % self.dropped if self.dropped else b""

    def blocks(self) -> Iterator[bytes]:
        """Yield the kept output in order, with the gap marked."""
        if self.dropped:
            yield from self._between(0, self._half)
            yield self._gap
        yield from self._between(self._half + self.dropped if self.dropped else 0, self.received)

    def _between(self, start: int, end: int) -> Iterator[bytes]:
        while start < end:
            count = min(CHUNK, end - start)
            if start < self._in_memory or self._file is None:
                block = bytes(memoryview(self._memory)[start : start + count])
            else:
                place, room = self._place(start)
                block = os.pread(self._file.fileno(), min(count, room), place)
            start += len(block)
            yield block

    def _place(self, offset: int) -> tuple[int, int]:
        """Where in the file a byte of the output goes, and how many can follow it there."""
        wrapped = offset if offset < self._half else self._half + offset % self._half
        return wrapped - self._in_memory, 2 * self._half - wrapped
