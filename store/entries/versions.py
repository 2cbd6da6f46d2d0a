"""One line of the log: one version of one entry."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from dhee.store.text import valid

_OURS = "dhee"  # the key in `meta` for what the original Dhee has no field for
_EARLIEST = datetime.min.replace(tzinfo=UTC)


class Body(NamedTuple):
    """What a version says, apart from who said it and when."""

    kind: str
    title: str
    content: str
    extra: Mapping[str, Any]
    deleted: bool = False

    @property
    def content_hash(self) -> str:
        return _hash({"content": self.content, "deleted": self.deleted, "kind": self.kind, "title": self.title})

    @property
    def digest(self) -> str:
        """A hash of the whole body. Two versions with the same digest need no merging."""
        return "deleted" if self.deleted else _hash(self.hashed)[:16]

    @property
    def hashed(self) -> list[object]:
        """The fields that are hashed. Users' logs hold keys made from this list, so it must never change."""
        return [self.kind, self.title, self.content, self.extra, self.deleted]


class Version(NamedTuple):
    entry: str
    key: str  # unique to this version, unlike `content_hash`, which repeats when a text is reverted
    body: Body
    author: str
    at: datetime
    fields: Mapping[str, Any]  # the whole line, including fields that this release does not know

    @property
    def content_hash(self) -> str:
        return str(self.fields.get("content_hash") or self.body.content_hash)

    @property
    def line(self) -> bytes:
        return _json(self.fields).encode()


def _json(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _hash(value: object) -> str:
    return hashlib.sha256(_json(value).encode()).hexdigest()


def new_id(now: float) -> str:
    return f"{int(now * 1000):012x}-{os.urandom(6).hex()}"


def stamp(at: datetime) -> str:
    return at.isoformat(timespec="microseconds")


def read(fields: object) -> Version:
    """The version in a parsed line. Raises ValueError, saying what is wrong with the line."""
    if not isinstance(fields, dict):
        raise ValueError("not a JSON object")
    if not isinstance(fields.get("id"), str) or not 0 < len(fields["id"]) <= 200:
        raise ValueError("it has no `id`")
    texts = {name: fields.get(name) for name in ("kind", "title", "content")}
    if wrong := [name for name, text in texts.items() if not isinstance(text, str | None)]:
        raise ValueError(f"`{wrong[0]}` is not text")
    if texts["content"] is None and not fields.get("deleted"):
        raise ValueError("it has no `content`")
    meta = _mapping(fields.get("meta"))
    kind, title, content = (valid(text or "").replace("\0", "") for text in texts.values())
    body = Body(kind or "learning", title, content, _mapping(meta.get(_OURS)), bool(fields.get("deleted")))
    at = _time(fields.get("updated_at") or fields.get("created_at"))
    author = " ".join(valid(str(meta.get("updated_by") or fields.get("created_by") or "unknown")).split())[:100]
    key = _hash([fields["id"], body.hashed, fields.get("parent_hash"), fields.get("updated_at")])[:16]
    return Version(valid(fields["id"]), key, body, author, at, fields)


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _time(value: object) -> datetime:
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value, UTC)
        at = datetime.fromisoformat(str(value))
        return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        return _EARLIEST


def following(entry: str, parents: Sequence[Version], body: Body, author: str, now: float) -> list[Version]:
    """The lines that put `body` in the place of all `parents`.

    The original Dhee reads one parent a line, in `parent_hash`, so each parent gets a line. We read `parents`.
    """
    latest = max((parent.at for parent in parents if parent.at.year < 9999), default=_EARLIEST)
    # A version is dated after its parents, even if their machine's clock was ahead.
    at = stamp(max(datetime.fromtimestamp(now, UTC), latest + timedelta(microseconds=1)))
    earlier = parents[0].fields if parents else {"created_at": at, "created_by": author, "source_memory_id": None}
    meta = {key: value for key, value in _mapping(earlier.get("meta")).items() if key not in (_OURS, "dhee_conflict")}
    meta |= {"updated_by": author} if parents else {}
    meta |= {_OURS: body.extra} if body.extra else {}
    fields = {
        **earlier,
        **{name: getattr(body, name) for name in ("kind", "title", "content", "deleted", "content_hash")},
        "id": entry,
        "meta": meta,
        "updated_at": at,
        "parents": sorted(parent.key for parent in parents),
    }
    hashes = sorted({parent.content_hash for parent in parents})
    replaced: Sequence[str | None] = [known for known in hashes if known != body.content_hash] or hashes
    return [read(fields | {"parent_hash": known}) for known in replaced or [None]]
