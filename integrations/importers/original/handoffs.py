"""The original's sessions, each as an episode and, unless a newer one is there, as its project's handoff."""

from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import LogTotals
from dhee.integrations.importers.original.files import REASON, Row
from dhee.memory.core import Attributes, Memory, places
from dhee.memory.core.imports import put
from dhee.memory.episodes import episodes
from dhee.memory.handoffs import handoff
from dhee.memory.learnings import learnings
from dhee.store import paths
from dhee.store.events import Event
from dhee.store.text import shorten

COLUMNS = ("id", "agent_id", "repo", "status", "created", "updated", "decisions", "files_touched", "todos")


def time_of(row: Row, now: float) -> float:
    return row.time("updated", "created", now=now)


def store(memory: Memory, row: Row) -> LogTotals:
    """Give it the sessions oldest first, so that the earlier ones become the handoff's history."""
    summary = row.required("task_summary")
    lists = {name: row.texts(name) for name in ("decisions", "todos", "files_touched")}
    text = handoff.body(
        handoff.Handoff(
            summary, decisions=lists["decisions"], todos=lists["todos"], files_touched=lists["files_touched"]
        )
    )
    given, at, checkout = row.id(text), time_of(row, memory.clock()), row.checkout(memory)
    key, status = f"dhee:handoff:{given}", row.text("status")
    if known := episodes.by_key(memory, key):
        return LogTotals(row.place, "unchanged", known.path) if known.live else LogTotals(row.place, "forgotten")
    if checkout and not checkout.captures:
        return LogTotals(row.place, "skipped")
    memory, status = logs.acting_as(memory, row.agent("agent_id"), checkout), shorten(status or "paused", 40)
    task = shorten(summary.lstrip("# \n").partition("\n")[0], 120)
    with memory.change("import", REASON) as writer:
        told = episodes.Episode([Event("checkpoint", text)], source=given, at=at, task=task, outcome=status)
        episode = episodes.record(memory, told, key=key).document
        if episode is None:
            return LogTotals(row.place, "forgotten")
        path = paths.join(handoff.branch_folder(memory), places.LATEST)
        data, latest = handoff.page(path, at, memory.caller.agent, status, text), memory.documents.at(path)
        if latest and latest.at > at:
            return LogTotals(row.place, "added", episode.path)
        latest, _ = put(
            memory,
            path,
            places.HANDOFF,
            data,
            known=latest,
            marks=[data],
            project=memory.project_at(path),
            attributes=Attributes(source=given),
            origin=key,
            at=at,
        )
        if latest:
            writer.set_metadata(latest, latest.mode, int(at * 1e9))
            writer.link(episode, learnings.DERIVED_FROM, latest)
        return LogTotals(row.place, "added", (latest or episode).path)
