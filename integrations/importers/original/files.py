"""Reading the original's files without changing them, and collecting what could not be read."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from tempfile import TemporaryDirectory
from typing import NamedTuple

import apsw

from dhee.integrations.importers import lines, logs
from dhee.integrations.importers.logs import LogTotals, Record
from dhee.memory.core import Memory
from dhee.memory.core.projects import Checkout, clean_name
from dhee.memory.text import capture
from dhee.store.errors import Invalid
from dhee.store.text import fingerprint, shorten, valid

REASON = "imported from the original Dhee"
_COPY_ATTEMPTS = 5


class Row(NamedTuple):
    place: str  # its file, and its line or row
    fields: Record
    modified: float  # of its file

    def text(self, name: str) -> str:
        return capture.clean(logs.string(self.fields.get(name))).strip()

    def texts(self, name: str) -> list[str]:
        listed = logs.decoded(self.fields.get(name))
        items = listed if isinstance(listed, list) else []
        return [text for item in items if item is not None and (text := " ".join(capture.clean(str(item)).split()))]

    def required(self, name: str) -> str:
        if not (text := self.text(name)):
            raise Invalid(f"`{name}` is missing or empty")
        return text

    def id(self, text: str) -> str:
        """The id that it came with or, if it has none, one made from `text`."""
        return shorten(self.text("id"), 100) or fingerprint(text.encode()).hex()[:16]

    def time(self, *names: str, now: float) -> float:
        found = (logs.time_of(self.fields.get(name)) for name in names)
        return min(next(filter(None, found), self.modified), now)

    def agent(self, name: str) -> str:
        return clean_name(self.text(name) or "unknown")

    def checkout(self, memory: Memory) -> Checkout | None:
        """A repository that is not here is a project by name. `.` was relative to a folder that nobody recorded."""
        repo = os.path.expanduser(logs.string(self.fields.get("repo")).replace("\0", ""))
        name = os.path.basename(os.path.normpath(repo))
        return None if name in ("", ".", "..") else logs.checkout_of(memory, repo) or Checkout(name)


class Read(NamedTuple):
    rows: list[Row]
    faults: list[LogTotals]
    remarks: list[str]


def json_lines(file: str) -> Read:
    """Of lines with one id, the last counts."""
    rows: dict[object, Row] = {}
    faults, modified = [], logs.modified(file)
    try:
        for number, record, fault in lines.read(file) if os.path.exists(file) else ():
            place = f"{valid(file)}, line {number}"
            if isinstance(record, dict):
                rows[logs.string(record.get("id")) or number] = Row(place, record, modified)
            else:
                faults.append(LogTotals(place, "unreadable", fault or "not a JSON object"))
    except Invalid as error:
        faults.append(LogTotals(valid(file), "unreadable", valid(str(error))))
    return Read(list(rows.values()), faults, [])


def table(file: str, name: str, needed: str, wanted: tuple[str, ...]) -> Read:
    """Every value is text or None. Of a damaged table, the rows before the damage are given."""
    read, shown, modified = Read([], [], []), valid(file), logs.modified(file)
    if not os.path.exists(file):
        return read
    try:
        with _copy_of(file) as copy, closing(apsw.Connection(copy)) as db:
            present = {column for (column,) in db.execute("SELECT name FROM pragma_table_info(?)", (name,))}
            if needed not in present:
                raise Invalid(f"table `{name}` has no column `{needed}`" if present else f"it has no table `{name}`")
            if missing := [column for column in wanted if column not in present]:
                read.remarks.append(f"{shown}: table `{name}` was read without its {', '.join(missing)}")
            columns = [column for column in (needed, *wanted) if column in present]
            as_bytes = ", ".join(f"CAST({column} AS BLOB)" for column in columns)  # One bad byte must not end it.
            for number, values in enumerate(db.execute(f"SELECT {as_bytes} FROM {name}"), 1):
                texts = (None if value is None else value.decode(errors="replace") for value in values)
                read.rows.append(Row(f"{shown}, row {number}", dict(zip(columns, texts, strict=True)), modified))
    except (apsw.Error, OSError, Invalid) as error:
        read.faults.append(LogTotals(shown, "unreadable", valid(str(error))))
    return read


@contextmanager
def _copy_of(file: str) -> Iterator[str]:
    """Even a read-only connection makes or writes -wal and -shm, and an immutable one misses what is in the -wal."""
    file = os.path.realpath(file)
    ends = ("", "-wal", "-journal")
    for _ in range(_COPY_ATTEMPTS):
        with TemporaryDirectory(prefix="dhee-import-") as folder:
            copy, before = os.path.join(folder, "copy.db"), logs.state_of(*(file + end for end in ends))
            try:
                for end in ends:
                    if os.path.exists(file + end):
                        shutil.copyfile(file + end, copy + end)
            except FileNotFoundError:  # Its last connection has just closed.
                continue
            if logs.state_of(*(file + end for end in ends)) == before:
                yield copy
                return
    raise Invalid("it kept changing while it was copied; stop the original Dhee, and import again")
