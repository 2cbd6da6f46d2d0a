"""The one way to put a document that comes from elsewhere. It does not bring back what the user has forgotten."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from dhee.memory.core import places
from dhee.memory.core.memory import Memory
from dhee.store import paths
from dhee.store.documents import FILE, Attributes, Document, erasure

Result = Literal["added", "updated", "unchanged", "forgotten"]


class Put(NamedTuple):
    document: Document | None  # None if it was forgotten
    result: Result

    @property
    def path(self) -> str:
        return self.document.path if self.document else ""


def put(
    memory: Memory,
    path: str,
    kind: str,
    data: bytes,
    *,
    known: Document | None = None,
    revives: bool = False,
    marks: Sequence[str | bytes] | None = None,
    project: int | None = None,
    mode: int = FILE,
    attributes: Attributes | None = None,
    origin: str | None = None,
    at: float | None = None,
) -> Put:
    """Store `data` at `path`: as a new document, or as the next version of the `known` one.

    Nothing is stored if `forget` has erased something with one of its `marks`, which by default are its origin and its
    bytes; nor if the user has removed `known`, unless it `revives`.
    """
    places.check_size(path, len(data))
    with memory.change("import") as writer:
        known_by = (origin or "", data) if marks is None else marks
        is_forgotten = any(erasure.was_forgotten(memory.db, m.encode() if isinstance(m, str) else m) for m in known_by)
        if is_forgotten or (known and not known.live and not revives):
            return Put(None, "forgotten")
        memory.make_parents(writer, path)
        if known is None:
            new = writer.create(
                path, kind, data, project=project, mode=mode, attributes=attributes, origin=origin, at=at
            )
            return Put(new, "added")
        folder, name = paths.split(path)
        placed = known._replace(folder=folder, name=name, live=True, origin=known.origin or origin)
        document = writer.update(known, placed.with_attributes(attributes) if attributes else placed, data, at=at)
        return Put(document, "unchanged" if document == known else "updated" if known.live else "added")
