"""Writing to the process's own output. Control characters are escaped, so stored text cannot drive a terminal."""

from typing import TextIO

from dhee.shell.call import Sink
from dhee.store.text import unhidden


def is_terminal(stream: TextIO | None) -> bool:
    return bool(stream and stream.isatty())


def sink(stream: TextIO | None) -> Sink:
    escapes = is_terminal(stream)

    def write(data: bytes) -> None:
        if escapes:
            data = unhidden(data.decode(errors="backslashreplace").replace("\r\n", "\n")).encode()
        if stream:
            stream.buffer.write(data)
            stream.flush()

    return write
