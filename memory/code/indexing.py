"""Bringing a checkout's index up to date. Only what has changed is read."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from dhee.memory.code import roles, words
from dhee.memory.code.checkouts import Repository
from dhee.memory.core import Memory
from dhee.store import host_files
from dhee.store.code_index import IndexedFile, Reading
from dhee.store.errors import Invalid, Locked
from dhee.store.text import fingerprint, plural, valid

MOST_FILES = 20_000
_LARGEST = {"text": 200_000, "code": 1_000_000}  # bytes
_BATCH = 200_000  # postings
_WHILE_ASKED = 1.5  # seconds that a question spends on the index


class Progress(NamedTuple):
    read: int = 0  # files
    behind: int = 0  # files that are still to be read
    lacks_history: bool = False
    beyond_limit: int = 0


@contextmanager
def opened(memory: Memory, seconds: float = _WHILE_ASKED) -> Iterator[Repository]:
    """The caller's repository, as up to date as that time allows. The rest is left to a process in the background."""
    repository = Repository(memory)
    try:
        deadline = 0.0 if host_files.is_held(repository.lock) else time.monotonic() + seconds
        progress = update(repository, deadline)
        repository.lags = bool(progress.behind or progress.lacks_history)
        if repository.lags:
            memory.outside.start_indexing(repository.root)
        repository.notices = notices(progress)
        with repository.index.reading():
            yield repository
    finally:
        repository.index.close()


def build(repository: Repository, on_wait: Callable[[str], None] | None = None) -> Progress:
    with host_files.alone(repository.lock, on_wait):
        return update(repository, float("inf"))


def notices(progress: Progress) -> list[str]:
    lags = [plural(progress.behind, "file")] if progress.behind else []
    lags += ["the latest commits"] if progress.lacks_history else []
    told = [f"the index lags by {' and '.join(lags)}, so this may be incomplete; `dhee code index` waits for it"]
    limit = f"the index holds at most {MOST_FILES:,} files, and leaves out {progress.beyond_limit:,} that changed least"
    return [*(told if lags else []), *([limit] if progress.beyond_limit else [])]


def update(repository: Repository, deadline: float) -> Progress:
    head = (repository.git("rev-parse", "--verify", "--quiet", "HEAD") or "").strip()
    has_history = repository.index.head(repository.number) == head
    if not has_history:
        from dhee.memory.code import history

        with suppress(Locked):
            has_history = not repository.is_past(deadline) and history.follow(repository, head, deadline)
    known = repository.every_file
    listed, beyond_limit = _listed(repository)
    stamps = {name: stamp for name in listed if (stamp := _stamp(f"{repository.root}/{name}"))}
    stale = [name for name, stamp in stamps.items() if not (file := known.get(valid(name))) or file.stamp != stamp]
    gone, read = known.keys() - map(valid, stamps), 0
    if (stale or gone) and deadline:
        with suppress(Locked):
            for count in _read_in_batches(repository, stale, deadline):
                read += count
            _sweep(repository, gone)
        repository.every_file |= repository.index.files(repository.number, list(map(valid, stale)))
    for path in gone:
        repository.every_file.pop(path, None)
    return Progress(read, len(stale) - read, not has_history, beyond_limit)


def _listed(repository: Repository) -> tuple[list[str], int]:
    """The files to index, code first, and how many more there are."""
    listing = repository.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if listing is None:
        raise Invalid(f"git could not list the files of {repository.root}; see what `git status` says there")
    known = repository.every_file
    names = [name for name in dict.fromkeys(listing.split("\0")) if name in known or (name and roles.role_of(name))]
    if len(names) > MOST_FILES:
        heat = repository.index.heat(repository.number)
        names.sort(key=lambda name: (not roles.is_program(name), -heat.get(name, 0), name.count("/")))
    return names[:MOST_FILES], max(0, len(names) - MOST_FILES)


def _stamp(file: str) -> str:
    """Empty for a link, a submodule, or a file that a sparse checkout leaves out."""
    try:
        found = os.lstat(file)
    except OSError:
        return ""
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}" if stat.S_ISREG(found.st_mode) else ""


def _read_in_batches(repository: Repository, names: list[str], deadline: float) -> Iterator[int]:
    """Yield the number of files in each batch, once it is stored."""
    from dhee.memory.code import reading

    index, waiting = repository.index, sorted(names, key=roles.is_program)
    while waiting and not repository.is_past(deadline):
        files, readings, size = list[tuple[IndexedFile, bytes]](), dict[bytes, Reading](), 0
        while waiting and size < _BATCH and not repository.is_past(deadline):
            name = waiting.pop()
            path, stamp = valid(name), _stamp(f"{repository.root}/{name}")
            role: str = roles.role_of(name) or "text"
            data, reason = _content(repository.root, name, _LARGEST["text" if role == "text" else "code"])
            reason = reason or reading.why_not(path, data)
            digest = b"" if reason else fingerprint(f"{os.path.splitext(path)[1]}\0".encode() + data)
            if digest and digest not in readings and index.content_with(digest) is None:
                readings[digest] = reading.read(path, data)
                size += len(readings[digest].terms)
            role = reason or reading.role_by_content(path, role, data)
            files.append((IndexedFile(path, stamp, role, " ".join(words.of_path(path))), digest))
            size += 20
        with index.transaction():
            wanted = {index.content_with(digest) for _, digest in files}
            for file, digest in files:
                if digest in readings and (old := repository.every_file.get(file.path)) and old.content not in wanted:
                    index.rewrite_content(repository.number, file.path, digest, readings[digest])
            index.add_contents(readings)
            for file, digest in files:
                content = index.content_with(digest)
                if content or not digest:  # Otherwise another process has just swept it, and it is read again.
                    index.put_file(repository.number, file._replace(content=content))
        yield len(files)


def _content(root: str, name: str, largest: int) -> tuple[bytes, str]:
    """A file's bytes, or why there are none."""
    file = os.path.join(os.path.realpath(root), name)
    if os.path.realpath(file) != file:
        return b"", "behind a link"
    try:
        with open(file, "rb") as source:
            data = source.read(largest + 1)
    except OSError:
        return b"", "unreadable"
    return (data, "") if len(data) <= largest else (b"", f"over {largest:,} bytes")


def _sweep(repository: Repository, gone: set[str]) -> None:
    index = repository.index
    with index.transaction():
        index.drop_files(repository.number, gone)
        for number, root in index.roots().items():
            if not os.path.exists(f"{root}/.git"):
                index.drop_checkout(number)
        index.drop_unused_contents()
