"""Hermes's sessions, from its state.db. The columns differ between releases."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import groupby

import apsw

from dhee.integrations.hooks.events import SHELL, input_of, text_of
from dhee.integrations.hosts.hermes import Hermes, learning_action
from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import HostLog, LogSource, Record, fields, objects, string
from dhee.store.errors import Invalid
from dhee.store.events import Event

_MESSAGE = ("role", "content", "tool_calls", "tool_call_id", "tool_name", "active", "compacted")
_SUMMARY = "[CONTEXT COMPACTION"


def sources(path: str) -> list[LogSource]:
    file = os.path.join(path, "state.db") if os.path.isdir(path) else path
    if not os.path.exists(file):
        return []
    with _opened(file) as db:
        sessions = _select(db, "sessions", ("id", "cwd", "started_at"), "ORDER BY rowid")
        sizes = db.execute("SELECT session_id, count(*) || ':' || max(rowid) FROM messages GROUP BY 1")
        states = {session: str(state) for session, state in sizes}
    return [
        LogSource(f"{file}#{session['id']}", states[session["id"]], partial(_read, file, session))
        for session in sessions
        if session.get("id") in states
    ]


@contextmanager
def _opened(file: str) -> Iterator[apsw.Connection]:
    try:
        with closing(apsw.Connection(file, flags=apsw.SQLITE_OPEN_READONLY)) as db:
            db.set_busy_timeout(2000)
            yield db
    except (apsw.Error, UnicodeError) as error:
        raise Invalid(f"{file} cannot be read as Hermes's state.db ({error})") from error


def _select(db: apsw.Connection, table: str, wanted: tuple[str, ...], rest: str, *bindings: str) -> list[Record]:
    present = {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}
    columns = [column for column in wanted if column in present]
    rows = db.execute(f"SELECT {', '.join(columns) or 'NULL'} FROM {table} {rest}", bindings)
    return [dict(zip(columns, row, strict=False)) for row in rows]


def _read(file: str, session: Record) -> HostLog:
    with _opened(file) as db:
        rows = _select(db, "messages", _MESSAGE, "WHERE session_id = ? ORDER BY rowid", session["id"])
    kept = [row for row in rows if row.get("active") != 0 or row.get("compacted")]  # The user undid the others.
    at = logs.time_of(session.get("started_at")) or logs.modified(file)
    return HostLog(str(session["id"]), string(session.get("cwd")), at, list(_events(_once(kept))))


def _once(rows: list[Record]) -> Iterator[Record]:
    """Drop each compaction's summary, and the copies of kept messages that Hermes writes on both sides of it."""
    compacted = set()

    def is_repeat(row: Record) -> bool:
        key = row.get("tool_call_id") or (row.get("role"), row.get("content"))
        repeat = key in compacted or _is_summary(row)
        if row.get("compacted"):
            compacted.add(key)
        return repeat

    for _, group in groupby(rows, is_repeat):
        run = list(group)
        if not any(map(_is_summary, run)):
            yield from run


def _is_summary(row: Record) -> bool:
    return string(row.get("content")).startswith(_SUMMARY)


def _events(rows: Iterator[Record]) -> Iterator[Event]:
    calls: dict[str, Record] = {}
    for row in rows:
        text = string(row.get("content"))
        if text.startswith("\0json:"):
            text = text_of(logs.decoded(text.removeprefix("\0json:")))
        if row.get("role") in ("user", "assistant"):
            yield Event(row["role"], logs.without(text, "memory-context"))
            for call in objects(logs.decoded(row.get("tool_calls"))):
                calls[string(call.get("id"))] = fields(call.get("function", call))
        elif row.get("role") == "tool":
            call = calls.pop(string(row.get("tool_call_id")), {})
            tool = Hermes.tool_name(string(call.get("name") or row.get("tool_name")))
            given, result = input_of(logs.decoded(call.get("arguments"))), fields(logs.decoded(text))
            if tool == SHELL and result:
                yield logs.call(SHELL, given, text_of(result) or string(result.get("error")), result.get("exit_code"))
            elif (action := learning_action(tool, logs.decoded(call.get("arguments")))) is not None:
                yield logs.call(tool, action, "")
            else:
                yield logs.call(tool, given, text)
