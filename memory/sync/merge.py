"""Two machines' versions of one entry, made one. No text is lost: what cannot be merged is kept as a copy."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from dhee.memory.sync import items
from dhee.store.entries.versions import Body

MergeText = Callable[[str, str, str], str | None]  # base, one side, the other; None if they clash
_Fields = dict[tuple[str, ...], Any]
_CONTENT, _STATE = ("content",), ("state",)
_TEXTS = ("content", "files")


class Merged(NamedTuple):
    body: Body
    left_over: Body | None


def merge(base: Body | None, newer: Body, older: Body, merge_text: MergeText) -> Merged:
    """An edit wins over a deletion. Where both changed the same thing, the newer wins."""
    if newer.deleted or older.deleted:
        return Merged(older if newer.deleted else newer, None)
    was, ours, theirs = _fields(base) if base and not base.deleted else {}, _fields(newer), _fields(older)
    merged, clashed = {}, False
    for key in ours.keys() | theirs.keys():
        before, one, other = was.get(key), ours.get(key), theirs.get(key)
        if one == before or (key == _STATE and one == "candidate" and other != before):
            merged[key] = other
        elif other in (before, one) or key[0] not in _TEXTS:
            merged[key] = one
        elif newer.kind == items.HANDOFF and one and other and one["text"] and other["text"]:
            merged[key] = {"text": f"{one['text'].rstrip()}\n\n## Before that, on another machine\n\n{other['text']}"}
        else:
            both = _merged_file(before, one, other, merge_text)
            merged[key], clashed = both or one or other, clashed or (both is None and bool(one and other))
    loser = older if clashed else None
    if merged.get(_STATE) == "promoted" and ours[_STATE] != theirs[_STATE]:
        # What was promoted is one side's text. Nobody has approved the other's.
        approved, other_side = (ours, older) if ours[_STATE] == "promoted" else (theirs, newer)
        texts = {key: approved.get(key) for key in merged if key[0] in _TEXTS}
        merged, loser = merged | texts, loser if texts.items() <= merged.items() else other_side
    # Two sleeps may word one finding differently.
    is_mined = all(
        side.get(("attributes", "stage")) and not side.get(("attributes", "written")) for side in (ours, theirs)
    )
    return Merged(_body(merged), _as_copy(loser) if loser and not is_mined else None)


def _merged_file(before: Any, one: Any, other: Any, merge_text: MergeText) -> Any:
    if not all(isinstance(side, dict) and isinstance(side.get("text"), str) for side in (before, one, other)):
        return None
    base, ours, theirs = before["text"], one["text"], other["text"]
    if base.endswith("\n") and theirs.endswith("\n") and ours.startswith(base) and theirs.startswith(base):
        is_within = ours.startswith(theirs) or theirs.startswith(ours)
        return one | {"text": max(ours, theirs, key=len) if is_within else theirs + ours.removeprefix(base)}
    text = merge_text(base, ours, theirs)
    return None if text is None else one | {"text": text}


def _fields(body: Body) -> _Fields:
    extra = dict(body.extra)
    content = {"base64": extra.pop("base64"), "text": None} if "base64" in extra else {"text": body.content}
    nested: _Fields = {
        (group, name): value for group in ("files", "attributes") for name, value in extra.pop(group, {}).items()
    }
    return {
        ("kind",): body.kind,
        ("title",): body.title,
        _CONTENT: content,
        **nested,
        **{(name,): value for name, value in extra.items()},
    }


def _body(fields: _Fields) -> Body:
    content = fields.pop(_CONTENT)
    extra: dict[str, Any] = {"base64": content["base64"]} if "base64" in content else {}
    for (name, *inner), value in fields.items():
        if value is not None and inner:
            extra.setdefault(name, {})[inner[0]] = value
        elif value is not None:
            extra[name] = value
    return Body(extra.pop("kind"), extra.pop("title"), content["text"] or "", extra)


def renamed(body: Body, suffix: str) -> Body:
    stem, dot, ending = body.title.rpartition(".")
    has_ending = body.kind == items.NOTE and stem and "/" not in ending and not stem.endswith("/")
    return body._replace(title=f"{stem}-{suffix}{dot}{ending}" if has_ending else f"{body.title}-{suffix}")


def original_of(body: Body) -> Body:
    """Under the title that it had before it was kept as the copy of a conflict."""
    return body._replace(title=re.sub(r"-conflict(?:-\d+)?(?=(?:\.[^./]*)?$)", "", body.title))


def _as_copy(body: Body) -> Body:
    own = ("origin", "pinned", "attributes", *items.REFERENCES)
    extra = {name: value for name, value in body.extra.items() if name not in own}
    return renamed(
        body._replace(extra=extra | ({"state": "candidate"} if "state" in extra and body.kind != items.SCENE else {})),
        "conflict",
    )
