"""The original's sessions, each as an episode and, unless a newer one is there, as its project's handoff."""

from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import LogTotals
from dhee.integrations.importers.original.files import REASON, Row
from dhee.memory.core import Document, Memory, Writer, places
from dhee.memory.episodes import episodes
from dhee.memory.handoffs import handoff
from dhee.memory.learnings import learnings
from dhee.store import paths
from dhee.store.documents import erasure
from dhee.store.documents.writer import encode_attributes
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
        if (latest and latest.at > at) or erasure.was_forgotten(memory.db, data):
            return LogTotals(row.place, "added", episode.path)
        writer.link(episode, learnings.DERIVED_FROM, _write(memory, writer, path, data, given, at))
        return LogTotals(row.place, "added", path)


def _write(memory: Memory, writer: Writer, path: str, data: bytes, given: str, at: float) -> Document:
    places.check_size(path, len(data))
    attributes, origin = {"source": given}, f"dhee:handoff:{given}"
    if latest := memory.documents.at(path):
        marked = latest._replace(
            attrs=encode_attributes(latest.attributes | attributes), origin=latest.origin or origin
        )
        latest = writer.update(latest, marked, data, at=at)
        writer.set_metadata(latest, latest.mode, int(at * 1e9))
        return latest
    memory.make_parents(writer, path)
    project = memory.project_at(path)
    return writer.create(path, places.HANDOFF, data, project=project, attributes=attributes, origin=origin, at=at)
