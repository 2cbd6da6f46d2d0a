"""Making a host's edits and taking them back, with a backup of each file that is changed."""

import codecs
import difflib
import os
import time
from contextlib import suppress
from typing import NamedTuple

from dhee.integrations import programs
from dhee.integrations.hosts import record, wiring
from dhee.integrations.hosts.edits import Change, FileEdit
from dhee.integrations.hosts.record import Record, Wired, Written
from dhee.integrations.hosts.wiring import Setup
from dhee.store import host_files
from dhee.store.settings import Home
from dhee.store.text import fingerprint


class Installed(NamedTuple):
    host: str
    path: str
    what: str
    result: str  # created, changed, removed, unchanged or left alone
    detail: str = ""  # a diff, or why it was left alone
    backup: str | None = None


def _read(path: str) -> bytes | None:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read()
    return None


def _changed(data: bytes | None, change: Change) -> bytes | None:
    """A byte-order mark and CRLF line ends stay."""
    if data is None:
        new = change(None)
        return None if new is None else new.encode()
    old = data.decode("utf-8-sig").replace("\r\n", "\n")
    new = change(old)
    if new is None or new == old:
        return None if new is None else data
    new = new.replace("\n", "\r\n") if b"\r\n" in data else new
    return codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8) + new.encode()


def _mark(data: bytes | None) -> str:
    return fingerprint(data or b"").hex()


def _outcome(host: str, edit: FileEdit, old: bytes | None, new: bytes | None) -> Installed:
    result = "unchanged" if old == new else "created" if old is None else "removed" if new is None else "changed"
    before, after = ((data or b"").decode(errors="replace").splitlines() for data in (old, new))
    diff = difflib.unified_diff(before, after, edit.path, edit.path, lineterm="", n=0)  # Its neighbours may be keys.
    return Installed(host, edit.path, edit.what, result, "\n".join(diff))


def plan(
    host: str, edit: FileEdit, known: Written | None, *, remove: bool
) -> tuple[Installed, bytes | None, bytes | None]:
    """What would happen, with the file's bytes now and then."""
    try:
        old = _read(edit.path)
        if remove and known and known["restorable"] and known["mark"] == _mark(old):
            kept = _read(known["backup"]) if known["backup"] else None
            if kept is not None or known["backup"] is None:
                return _outcome(host, edit, old, kept), old, kept
        new = _changed(old, edit.remove if remove else edit.add)
        return _outcome(host, edit, old, new), old, new
    except (ValueError, OSError) as error:
        why = error.strerror if isinstance(error, OSError) else str(error)
        why = "it is not UTF-8 text" if isinstance(error, UnicodeError) else why
        return Installed(host, edit.path, edit.what, "left alone", f"{why}; mend that, and run this again"), None, None


def wired(home: Home, host: str) -> list[Setup]:
    return [Setup(host, each["variables"]) for each in record.read(home)["hosts"].get(host, {}).values()]


def setups_of(home: Home, host: str) -> list[Setup]:
    """The homes that were wired, and the caller's own if it is there."""
    setups, own = {setup.key: setup for setup in wired(home, host)}, Setup.now(host)
    if not setups or os.path.exists(own.folder):
        setups.setdefault(own.key, own)
    return list(setups.values())


def apply(home: Home, setups: list[Setup], *, remove: bool = False, dry: bool = False) -> list[Installed]:
    if dry:
        files = record.read(home)["files"]
        edits = ((setup.host, edit) for setup in setups for edit in wiring.edits_for(setup, home))
        return [plan(host, edit, files.get(edit.path), remove=remove)[0] for host, edit in edits]
    outcomes = []
    with record.editing(home) as done:
        for setup in setups:
            outcomes += (own := [_carry_out(home, done, setup.host, e, remove) for e in wiring.edits_for(setup, home)])
            each = done["hosts"].setdefault(setup.host, {})
            if not remove:
                each.setdefault(setup.key, Wired(since=time.time(), variables={}))["variables"] = setup.variables
            elif all(outcome.result != "left alone" for outcome in own):  # Otherwise the next try must find it.
                each.pop(setup.key, None)
            if not each:
                del done["hosts"][setup.host]
    return outcomes


def _carry_out(home: Home, done: Record, host: str, edit: FileEdit, remove: bool) -> Installed:
    known = done["files"].get(edit.path)
    outcome, old, new = plan(host, edit, known, remove=remove)
    if old == new:
        return outcome
    try:
        backup = None
        if old is not None:
            backup = home.file(f"backups/{host}/{_mark(old)[:8]}-{os.path.basename(edit.path).lstrip('.')}")
            host_files.replace(backup, old)
        if new is None:
            os.unlink(edit.path)
            _prune(os.path.dirname(edit.path))
        else:
            host_files.replace(edit.path, new, 0o755 if edit.executable else None)
    except OSError as error:
        return outcome._replace(result="left alone", detail=error.strerror or "")
    if remove:
        done["files"].pop(edit.path, None)
    elif known and known["mark"] == _mark(old):
        known["mark"] = _mark(new)
    else:  # An entry of that name from before we came is the user's, and comes back. An earlier one of ours does not.
        is_first = (
            known is None
            and b"dhee-hook" not in (old or b"")
            and os.fsencode(programs.path("dhee-mcp")) not in (old or b"")
        )
        restorable = is_first or _changed(old, edit.remove) == old
        done["files"][edit.path] = Written(backup=backup, mark=_mark(new), restorable=restorable)
    return outcome._replace(backup=backup)


def _prune(folder: str) -> None:
    if os.path.basename(folder) == "dhee":
        import shutil

        shutil.rmtree(os.path.join(folder, "__pycache__"), ignore_errors=True)
    if os.path.basename(folder) in ("dhee", "policies", "hooks", "rules"):
        with suppress(OSError):
            os.rmdir(folder)
