"""Which file of the original's home holds what, and bringing in each row by itself."""

import os
from collections.abc import Callable
from typing import NamedTuple

from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import LogTotals
from dhee.integrations.importers.original import files, handoffs, lessons, notes
from dhee.integrations.importers.original.files import Read, Row
from dhee.memory.core import Memory
from dhee.store.errors import Invalid, PathError
from dhee.store.text import valid

DEFAULT = "~/.dhee"
_FILES = {
    "notes": "history.db",
    "learnings": "learnings/learnings.jsonl",
    "insights": "buddhi/insights.jsonl",
    "reminders": "buddhi/intentions/intentions.jsonl",
    "handoffs": "handoff.db",
}
_LEFT = {
    "router_policy.json": "the router's policy (it tunes itself here)",
    "router_ptr_cache": "raw tool output",
    "config.json": "settings",
    "secret_store.enc.json": "keys (`dhee key set`)",
    "links.json": "links to repositories (`dhee link` in each)",
    "skills": "the `skills` folder",
    "tasks": "the `tasks` folder",
}


class Imported(NamedTuple):
    groups: dict[str, list[LogTotals]]
    remarks: list[str]


def store(memory: Memory, home: str, *, dry: bool = False, tick: Callable[[], object] = lambda: None) -> Imported:
    file = {name: os.path.join(home, inner) for name, inner in _FILES.items()}
    if not any(map(os.path.exists, file.values())):
        is_shared = any(os.path.isdir(os.path.join(home, inner)) for inner in ("context", ".dhee/context"))
        advice = "`dhee link` reads a repository's .dhee" if is_shared else f"give the original's home, as {DEFAULT}"
        raise Invalid(f"{valid(home)} holds none of {', '.join(_FILES.values())}; {advice}")
    now = memory.clock()

    def each(read: Read, rows: list[Row], put: Callable[[Memory, Row], LogTotals]) -> list[LogTotals]:
        outcomes = list(read.faults)
        for row in rows:
            try:
                with logs.attempt(memory, dry=dry):
                    outcome = put(memory, row)
            except (Invalid, PathError) as error:
                outcome = LogTotals(row.place, "unreadable", valid(str(error)))
            outcomes.append(outcome)
            tick()
        return outcomes

    memories = files.table(file["notes"], "memories", "memory", notes.COLUMNS)
    kept, others, remarks = notes.sift(memories.rows, now)
    groups = {"notes": each(memories, kept, notes.store_memory) + others}
    stores = {
        "learnings": lessons.store_learning,
        "insights": lessons.store_insight,
        "reminders": notes.store_intention,
    }
    for name, put in stores.items():
        read = files.json_lines(file[name])
        groups[name] = each(read, read.rows, put)
    sessions = files.table(file["handoffs"], "handoff_sessions", "task_summary", handoffs.COLUMNS)
    oldest_first = sorted(sessions.rows, key=lambda row: handoffs.time_of(row, now))
    groups["handoffs"] = each(sessions, oldest_first, handoffs.store)
    left = ["reminders that are no longer active"] if any(o.result == "skipped" for o in groups["reminders"]) else []
    left += [what for name, what in _LEFT.items() if _holds_anything(os.path.join(home, name))]
    if left:
        remarks.append(f"not imported: {'; '.join(left)}")
    return Imported(groups, memories.remarks + sessions.remarks + remarks)


def _holds_anything(path: str) -> bool:
    return os.path.isfile(path) or any(names for _, _, names in os.walk(path))
