"""Changing documents. Every change leaves a revision and a line in the change log."""

import os
import stat
from typing import NamedTuple

from dhee.store import paths
from dhee.store.database import Database
from dhee.store.documents import changes
from dhee.store.documents.attributes import Attributes, encode
from dhee.store.documents.reader import Document, Documents

FILE = stat.S_IFREG | 0o644
FOLDER = stat.S_IFDIR | 0o755

_GROWS_IN_PLACE = 16 * 1024  # bytes; a longer blob that is added to gets room for the next additions
_FIELDS = Document._fields[1:]
_INSERT = f"INSERT INTO documents ({', '.join(_FIELDS)}) VALUES ({', '.join('?' * len(_FIELDS))})"
_UPDATE = f"UPDATE documents SET ({', '.join(_FIELDS)}) = ({', '.join('?' * len(_FIELDS))}) WHERE id = ?"


class Step(NamedTuple):
    """Who changed something, when, through which door, and why."""

    at: float
    agent: str
    door: str
    action: str
    reason: str


class Edit(NamedTuple):
    before: Document | None
    after: Document

    @property
    def new_text(self) -> bool:
        """Whether the document now holds bytes that it did not show before."""
        before, after = self
        return after.live and not (before and before.live and (before.blob, before.size) == (after.blob, after.size))


class Writer:
    """The changes of one step. Use it inside a transaction."""

    def __init__(self, db: Database, step: Step, step_id: int | None = None) -> None:
        self.db = db
        self.step = step
        self.step_id: int | None = step_id and db.value("SELECT id FROM steps WHERE id = ?", (step_id,))
        self.edits: dict[int, Edit] = {}
        self.revisions: dict[int, int] = {}
        self.indexed: set[int] = set()  # documents whose passages this step has brought up to date already
        self._now = int(step.at * 1e9)

    def create(
        self,
        path: str,
        kind: str,
        data: bytes | None,
        *,
        project: int | None = None,
        mode: int = FILE,
        attributes: Attributes | None = None,
        origin: str | None = None,
        at: float | None = None,
    ) -> Document:
        folder, name = paths.split(path)
        blob = None if data is None else self._new_blob(data)
        document = Document(
            id=0,
            uid=os.urandom(8).hex(),
            kind=kind,
            project=project,
            folder=folder,
            name=name,
            live=True,
            blob=blob,
            size=len(data or b""),
            attrs=encode(attributes.over({})) if attributes else None,
            mode=mode,
            mtime=self._now if at is None else int(at * 1e9),
            at=self.step.at if at is None else at,
            origin=origin,
        )
        document = document._replace(id=self.db.insert(_INSERT, document[1:]))
        self._record(None, document)
        return document

    def update(
        self, before: Document, after: Document, data: bytes | None = None, *, at: float | None = None
    ) -> Document:
        """Replace `before` with `after`, a changed copy of it, and give it `data` if that is new."""
        if data is not None:
            old = Documents(self.db).read(before)
            if data != old:
                after = after._replace(
                    blob=self._grown(before, data[len(old) :]) if data.startswith(old) else self._new_blob(data),
                    size=len(data),
                    mtime=self._now,
                    at=self.step.at if at is None else at,
                )
        if after != before:
            self.db.run(_UPDATE, (*after[1:], after.id))
            self._record(before, after)
        return after

    def append(self, document: Document, more: bytes, *, at: float | None = None) -> Document:
        """As `update` with a longer text, without reading what the document holds."""
        if not more:
            return document
        blob, size, at = self._grown(document, more), document.size + len(more), self.step.at if at is None else at
        return self.update(document, document._replace(blob=blob, size=size, mtime=self._now, at=at))

    def move(self, document: Document, path: str, project: int | None) -> Document:
        folder, name = paths.split(path)
        return self.update(document, document._replace(folder=folder, name=name, project=project, live=True))

    def remove(self, document: Document) -> None:
        self.update(document, document._replace(live=False))
        if document.is_scratch:
            self.db.run("DELETE FROM documents WHERE id = ?", (document.id,))
            self.db.run("DELETE FROM blobs WHERE id = ?", (document.blob,))

    def dissolve(self, document: Document) -> None:
        """Remove a temporary file as if it had never been. Its text must live on in another document."""
        from dhee.store.documents import erasure

        self.remove(document)
        del self.edits[document.id], self.revisions[document.id]
        erasure.delete(self.db, document)

    def set_metadata(self, document: Document, mode: int, mtime: int) -> None:
        """What chmod and touch change. It is not worth a revision."""
        self.db.run("UPDATE documents SET mode = ?, mtime = ? WHERE id = ?", (mode, mtime, document.id))
        changes.log(self.db, document.path)

    def set_attributes(self, document: Document, attributes: Attributes) -> Document:
        """Add the given fields to the document's own. None takes one away."""
        return self.update(document, document.with_attributes(attributes))

    def link(self, source: Document, relation: str, target: Document) -> bool:
        """Link two documents. Returns False if they were linked already, or the target has been erased meanwhile."""
        sql = "INSERT OR IGNORE INTO links SELECT ?, ?, id FROM documents WHERE id = ? RETURNING 1"
        return bool(self.db.rows(sql, (source.id, relation, target.id)))

    def retract(self, document: Document, revision: int) -> bool:
        """Drop a revision that was only a stage of one save, unless a snapshot or a later one has seen it."""
        dropped = self.db.rows(
            """DELETE FROM revisions WHERE id = :id AND document = :document
               AND NOT EXISTS (SELECT 1 FROM snapshots WHERE revision >= :id)
               AND NOT EXISTS (SELECT 1 FROM revisions WHERE document = :document AND id > :id AND id IS NOT :own)
               RETURNING blob""",
            {"id": revision, "document": document.id, "own": self.revisions.get(document.id)},
        )
        for (blob,) in dropped:
            self._drop_unused(document.id, blob)
        return bool(dropped)

    def _grown(self, document: Document, more: bytes) -> int:
        """The blob that has `more` after the document's bytes: its own, unless a longer version needs that as it is."""
        longest = self.db.value("SELECT max(size) FROM revisions WHERE blob = ?", (document.blob,)) or 0
        if document.blob is None or longest > document.size:
            return self._new_blob(Documents(self.db).read(document) + more)
        size = document.size + len(more)
        if size <= self.db.value("SELECT length(data) FROM blobs WHERE id = ?", (document.blob,)):
            self.db.overwrite("blobs", "data", document.blob, document.size, more)
        else:
            room = bytes(size // 8 if size > _GROWS_IN_PLACE else 0)
            data = Documents(self.db).read(document) + more + room
            self.db.run("UPDATE blobs SET data = ? WHERE id = ?", (data, document.blob))
        return document.blob

    def _new_blob(self, data: bytes) -> int:
        return self.db.insert("INSERT INTO blobs (data) VALUES (?)", (data,))

    def _drop_unused(self, document: int, blob: int | None) -> None:
        self.db.run(
            """DELETE FROM blobs WHERE id = :blob
               AND NOT EXISTS (SELECT 1 FROM documents WHERE id = :document AND blob = :blob)
               AND NOT EXISTS (SELECT 1 FROM revisions WHERE document = :document AND blob = :blob)""",
            {"document": document, "blob": blob},
        )

    def _record(self, before: Document | None, after: Document) -> None:
        earlier = self.edits.get(after.id)
        self.edits[after.id] = Edit(earlier.before if earlier else before, after)
        places = {document.path for document in (before, after) if document and document.live}
        for path in places:
            changes.log(self.db, path)
        if before is None or (before.path, before.live) != (after.path, after.live):
            for path in places:
                self._touch_folder(paths.split(path)[0])
        if not after.is_scratch:
            self._add_revision(after)
        if before and before.blob != after.blob:
            self._drop_unused(after.id, before.blob)

    def _touch_folder(self, path: str) -> None:
        sql = "UPDATE documents SET mtime = ? WHERE live AND folder = ? AND name = ?"
        self.db.run(sql, (self._now, *paths.split(path)))

    def _add_revision(self, d: Document) -> None:
        if self.step_id is None:
            sql = "INSERT INTO steps (at, agent, door, action, reason) VALUES (?, ?, ?, ?, ?)"
            self.step_id = self.db.insert(sql, self.step)
        self.revisions[d.id] = self.db.insert(
            "REPLACE INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            (
                self.revisions.get(d.id),
                self.step_id,
                d.id,
                d.project,
                d.folder,
                d.name,
                d.live,
                d.blob,
                d.size,
                d.attrs,
            ),
        )
