"""A whole log: its entries, and the current versions of each. The order of the lines means nothing."""

import codecs
import json
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from dhee.store.entries import versions
from dhee.store.entries.versions import Version

LONGEST_LINE = 256 * 1024  # The original Dhee skips lines longer than this.
WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def keys(heads: Iterable[Version]) -> str:
    return " ".join(sorted(head.key for head in heads))


def _by_time(version: Version) -> tuple[datetime, str]:
    return version.at, version.key


class Fault(NamedTuple):
    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.reason}" if self.line else f"{self.file}: {self.reason}"


class Entry:
    def __init__(self, id: str) -> None:  # noqa: A002
        self.id = id
        self.versions: dict[str, Version] = {}

    def parents(self, version: Version) -> list[Version]:
        named, wanted = version.fields.get("parents"), version.fields.get("parent_hash")
        named = named if isinstance(named, list) else []
        found = [self.versions[key] for key in map(str, named) if key in self.versions]
        # Another program may have copied an old `parents` unchanged, so it counts only if `parent_hash` agrees.
        if not wanted or any(parent.content_hash == wanted for parent in found):
            return found
        alike = [other for other in self.versions.values() if other.content_hash == wanted and other is not version]
        return [other for other in alike if other.at < version.at] or sorted(alike, key=_by_time)[:1]

    @property
    def heads(self) -> list[Version]:
        """The versions that no other has replaced: live ones before deletions, and newer before older."""
        every = list(self.versions.values())
        if len(every) == 1:
            return every
        replaced = {parent.key for version in every for parent in self.parents(version)}
        standing = [version for version in every if version.key not in replaced] or [max(every, key=_by_time)]
        return sorted(standing, key=lambda v: (not v.body.deleted, v.at, v.content_hash, v.key), reverse=True)

    @property
    def variants(self) -> list[Version]:
        """The heads that differ. More than one is a conflict."""
        distinct: dict[str, Version] = {}
        for head in self.heads:
            distinct.setdefault(head.body.digest, head)
        return list(distinct.values())

    def common_ancestor(self, one: Version, other: Version) -> Version | None:
        shared = self._ancestors(one) & self._ancestors(other)
        return max((self.versions[key] for key in shared), key=_by_time, default=None)

    def _ancestors(self, version: Version) -> set[str]:
        found, pending = set(), [version]
        while pending:
            if (current := pending.pop()).key not in found:
                found.add(current.key)
                pending += self.parents(current)
        return found


class Log:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.faults: list[Fault] = []

    def add(self, new: Iterable[Version]) -> None:
        for version in new:
            if version.entry not in self.entries:
                self.entries[version.entry] = Entry(version.entry)
            self.entries[version.entry].versions.setdefault(version.key, version)

    def load(
        self,
        file: str,
        data: bytes,
        *,
        longest: int = LONGEST_LINE,
        read: Callable[[object], Version] = versions.read,
    ) -> None:
        """Add the versions in a file's bytes. A line that cannot be read is added to `faults`."""
        if data.startswith(WIDE):
            self.faults.append(Fault(file, 0, "it is in UTF-16, which git cannot merge; save it as UTF-8"))
            return
        for number, line in enumerate(data.splitlines(), 1):
            if not (line := line.strip().removeprefix(codecs.BOM_UTF8)):
                continue
            try:
                self.add([read(_parse(line, longest))])
            except ValueError as error:
                self.faults.append(Fault(file, number, str(error)))

    def live(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if not entry.heads[0].body.deleted]

    def conflicts(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if len(entry.versions) > 1 and len(entry.variants) > 1]


def _parse(line: bytes, longest: int) -> object:
    if len(line) > longest:
        raise ValueError(f"over the limit of {longest >> 10:,} KiB a line")
    if line.startswith((b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||")):
        raise ValueError("a merge marker; both sides are loaded, and the line can be deleted")
    try:
        return json.loads(line.decode(errors="replace"), strict=False)
    except (ValueError, RecursionError):
        raise ValueError("not JSON; it may have been cut short") from None
