"""The original's memories as global notes, and its intentions as reminders."""

from collections import Counter
from collections.abc import Sequence

from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import LogTotals
from dhee.integrations.importers.original.files import REASON, Row
from dhee.memory.core import Memory, places
from dhee.memory.core.imports import put
from dhee.memory.notes import notes
from dhee.memory.notes.feature import NoteAttributes
from dhee.memory.search import retention
from dhee.memory.text.names import slug
from dhee.store.text import plural

COLUMNS = ("id", "metadata", "created_at", "tombstone", "expiration_date")
_FOLDER = places.notes_folder(None)


def sift(rows: list[Row], now: float) -> tuple[list[Row], list[LogTotals], list[str]]:
    """The rows to store, the outcomes of the others, and remarks on those."""
    kept: dict[str, Row] = {}
    outcomes, left = [], Counter[str]()
    for row in rows:
        about, expiry = logs.fields(logs.decoded(row.fields.get("metadata"))), row.fields.get("expiration_date")
        if row.fields.get("tombstone") not in (None, "", "0"):
            why = "deleted"
        elif (logs.time_of(expiry) or now) < now:
            why = "expired"
        elif about.get("kind") == "doc_chunk":
            why = "chunk"
        else:
            text = row.text("memory")
            first = kept.setdefault(notes.gist(text, _FOLDER) if text else row.place, row)
            first.fields["standing"] = first.fields.get("standing") or about.get("tier") == "shruti"
            if first is not row:
                outcomes.append(LogTotals(row.place, "folded"))
            continue
        left[why] += 1
        outcomes.append(LogTotals(row.place, "skipped"))
    remarks = [
        f"not imported: {plural(left[why], f'{why} memory', f'{why} memories')}"
        for why in ("deleted", "expired")
        if left[why]
    ]
    if left["chunk"]:
        remarks.append(
            f"not imported: {plural(left['chunk'], 'chunk')} of documents; `dhee ingest` takes the documents"
        )
    return list(kept.values()), outcomes, remarks


def store_memory(memory: Memory, row: Row) -> LogTotals:
    return _store(memory, row, row.required("memory"), _FOLDER, pinned=row.fields["standing"])


def store_intention(memory: Memory, row: Row) -> LogTotals:
    if row.text("status") not in ("active", ""):
        return LogTotals(row.place, "skipped")
    triggers = row.texts("trigger_keywords")
    return _store(memory, row, row.required("description"), _FOLDER + places.REMINDERS, triggers)


def _store(
    memory: Memory, row: Row, text: str, folder: str, triggers: Sequence[str] = (), *, pinned: bool = False
) -> LogTotals:
    """The note gets the origin that `remember` would give it, so neither repeats the other."""
    data, origin = text.encode() + b"\n", notes.gist(text, folder)
    places.check_size("the note", len(data))
    with memory.change("import", REASON):
        known = memory.documents.by_origin(origin, None)
        if not known and (moved := memory.documents.by_origin_anywhere(origin)) and NoteAttributes.of(moved).source:
            known = moved
        if known and known.live:
            return LogTotals(row.place, "unchanged", known.path)
        path, at = memory.free_path(folder, slug(text, "note")), row.time("created_at", now=memory.clock())
        attributes = NoteAttributes(triggers=triggers or None, source=row.id(text))
        stored = put(memory, path, places.NOTE, data, known=known, attributes=attributes, origin=origin, at=at)
        if stored.document and pinned:
            retention.set_pinned(memory, stored.document, True)
        return LogTotals(row.place, stored.result, stored.path)
