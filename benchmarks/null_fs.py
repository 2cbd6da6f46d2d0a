"""A pyfuse3 filesystem that does nothing but answer from memory: the floor under any mount made with pyfuse3.

usage: null_fs.py SOURCE-FOLDER MOUNT-POINT
"""

import errno
import os
import sys
from pathlib import Path

import pyfuse3
import trio
from pyfuse3 import EntryAttributes, FileHandleT, FileInfo, FileNameT, FlagT, InodeT, ReaddirToken, RequestContext


class Null(pyfuse3.Operations):
    def __init__(self, source: Path) -> None:
        super().__init__()
        self.attributes: dict[int, EntryAttributes] = {}
        self.children: dict[int, dict[bytes, int]] = {}
        self.listings: dict[int, list[tuple[bytes, int]]] = {}
        self.data: dict[int, bytes] = {}
        self._add(source)

    def _add(self, path: Path) -> int:
        inode, status, found = len(self.attributes) + 1, path.stat(), EntryAttributes()
        found.st_ino, found.st_mode, found.st_size = InodeT(inode), pyfuse3.ModeT(status.st_mode), status.st_size
        found.entry_timeout = found.attr_timeout = 3600
        self.attributes[inode] = found
        if path.is_dir():
            self.children[inode] = {os.fsencode(child.name): self._add(child) for child in sorted(path.iterdir())}
            self.listings[inode] = list(self.children[inode].items())
        else:
            self.data[inode] = path.read_bytes()
        return inode

    async def lookup(self, parent_inode: InodeT, name: FileNameT, ctx: RequestContext) -> EntryAttributes:
        if name not in self.children[parent_inode]:
            raise pyfuse3.FUSEError(errno.ENOENT)
        return self.attributes[self.children[parent_inode][name]]

    async def getattr(self, inode: InodeT, ctx: RequestContext) -> EntryAttributes:
        return self.attributes[inode]

    async def opendir(self, inode: InodeT, ctx: RequestContext) -> FileHandleT:
        return FileHandleT(inode)

    async def readdir(self, fh: FileHandleT, start_id: int, token: ReaddirToken) -> None:
        for position, (name, inode) in enumerate(self.listings[fh][start_id:], start_id + 1):
            if not pyfuse3.readdir_reply(token, FileNameT(name), self.attributes[inode], position):
                break

    async def open(self, inode: InodeT, flags: FlagT, ctx: RequestContext) -> FileInfo:
        return FileInfo(FileHandleT(inode), keep_cache=True)

    async def read(self, fh: FileHandleT, off: int, size: int) -> bytes:
        return self.data[fh][off : off + size]

    async def flush(self, fh: FileHandleT) -> None:
        """Answered, as by any filesystem whose `close` can report an error."""

    async def release(self, fh: FileHandleT) -> None:
        pass

    async def releasedir(self, fh: FileHandleT) -> None:
        pass


if __name__ == "__main__":
    pyfuse3.init(Null(Path(sys.argv[1])), sys.argv[2], set())
    print("ready", flush=True)
    trio.run(pyfuse3.main)
