"""A document's attributes as typed records. They are stored as one JSON object, whose unknown keys are kept."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self, dataclass_transform

if TYPE_CHECKING:
    from dhee.store.documents.reader import Document

_KEYS = {"held_for": "for", "from_project": "from"}  # These are stored under words that Python reserves.
_FIELDS = {key: field for field, key in _KEYS.items()}


@dataclass_transform(kw_only_default=True)
class _Record:
    """Like a dataclass, which is too slow to import. It remembers which fields were given."""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    @classmethod
    def of(cls, document: "Document") -> Self:
        return cls(**{_FIELDS.get(key, key): value for key, value in document.attributes.items()})

    def over(self, stored: Mapping[str, object]) -> dict[str, object]:
        """Return `stored` with the fields that were given. A field that was given as None is taken out."""
        return {**stored, **{_KEYS.get(field, field): value for field, value in vars(self).items()}}


class Attributes(_Record):
    """What a document of any kind may have. A kind with more declares a subclass."""

    title: str | None = None
    source: str | None = None  # what it was imported from, or its id there
    imported: str | None = None  # a hash of what was last imported, so that an edit made here outlasts the next import
    author: str | None = None  # the teammate who shared it


def encode(stored: Mapping[str, object]) -> str | None:
    kept = {key: value for key, value in stored.items() if value is not None}
    if not kept:
        return None
    import json

    return json.dumps(kept, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
