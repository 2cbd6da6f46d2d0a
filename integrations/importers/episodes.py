"""Episodes in Dhee's own format, from a program or from a JSON Lines file."""

import json
import os
from collections.abc import Mapping
from typing import Any

from dhee.integrations import git
from dhee.memory.core.projects import Checkout
from dhee.memory.episodes.episodes import Episode
from dhee.store import times
from dhee.store.errors import Invalid
from dhee.store.events import Event
from dhee.store.text import shorten

_ROLES = {"human": "user", "ai": "assistant", "agent": "assistant", "model": "assistant", "developer": "system"}
_NEAR = {
    "input": ("command", "cmd", "args", "arguments", "text"),
    "output": ("result", "stdout", "stderr", "response", "content"),
    "exit": ("exit_code", "exitCode", "exit_status", "returncode", "code"),
}


def episode_from(record: object) -> Episode:
    if not isinstance(record, Mapping):
        raise Invalid("an episode must be an object with `events`")
    events = record.get("events")
    if not isinstance(events, list | tuple) or not events:
        raise Invalid("`events` must be a list with at least one event")
    try:
        at = None if record.get("at") in (None, "") else times.parse(record["at"])
    except (ValueError, OverflowError):
        raise Invalid(f"`at` is {shorten(repr(record['at']), 40)}; give a time like 2026-03-01T09:30:00Z") from None
    project = _label(record, "project")
    return Episode(
        events=[_event(event, number) for number, event in enumerate(events, 1)],
        source=_label(record, "id"),
        project=_project(project) if project else None,
        agent=_label(record, "agent"),
        at=at,
        task=_label(record, "task"),
        outcome=_label(record, "outcome"),
    )


def _label(record: Mapping[str, Any], key: str) -> str | None:
    value = record.get(key)
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise Invalid(f"`{key}` must be text, not {shorten(repr(value), 40)}")
    return None if value is None else str(value).strip() or None


def _project(given: str) -> Checkout:
    if not given.startswith(("/", "~", "./", "../")) and given != ".":
        return Checkout(given)
    folder = os.path.realpath(os.path.expanduser(given.replace("\0", "")))
    return (os.path.isdir(folder) and git.checkout_at(folder)) or Checkout(os.path.basename(folder))


def _event(event: object, number: int) -> Event:
    if not isinstance(event, Mapping):
        raise Invalid(f"event {number} must be an object")
    if event.get("tool") is not None:
        for key, others in _NEAR.items():
            if key not in event and (near := next((name for name in others if event.get(name) is not None), None)):
                raise Invalid(f"event {number}: `{near}` would be lost; name it `{key}`")
        code = event.get("exit")
        code = int(code) if isinstance(code, float) and code.is_integer() else code  # as a data frame writes it
        if code is not None and (isinstance(code, bool) or not isinstance(code, int) or abs(code) >= 2**63):
            raise Invalid(f"event {number}: `exit` must be a whole number or null")
        return Event(
            "tool", _text(event.get("input")), _label(event, "tool") or "tool", _text(event.get("output")), code
        )
    role, text = event.get("role"), event.get("text", event.get("content"))
    if not isinstance(role, str) or not role.strip() or not isinstance(text, str):
        raise Invalid(f"event {number} needs `role` and `text`, or `tool`")
    role = shorten(role.lower(), 40).encode(errors="replace").decode()
    return Event(_ROLES.get(role, role), text)


def _text(value: object) -> str:
    return (
        value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False, default=str)
    )
