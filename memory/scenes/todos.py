"""The lists that hosts' to-do and plan tools keep."""

import json
import re
from typing import Any

from dhee.memory.text import tools
from dhee.store.events import Event
from dhee.store.text import shorten

# By id, or by text where the host gives none: the item's text, and whether it is done.
TodoList = dict[str, tuple[str, bool]]

_DONE, _GONE = ("completed", "done"), ("cancelled", "canceled", "deleted")


def after(known: TodoList, call: Event) -> TodoList:
    """A conversation's list after one call. Most tools send the whole list, and Claude Code's tasks one item."""
    given = _arguments(call)
    listed = given.get("todos", given.get("plan"))
    if isinstance(listed, list):
        changes, todos = [item for item in listed if isinstance(item, dict)], dict(known) if given.get("merge") else {}
    elif "taskId" in given or "subject" in given:
        number = re.search(r"\d+", call.output)  # A new task's id is only in the tool's answer.
        changes, todos = (
            [{"id": given.get("taskId") or (number[0] if number else len(known) + 1), **given}],
            dict(known),
        )
    else:
        return known
    for item in changes:
        text = next((item[key] for key in ("content", "step", "subject", "description") if item.get(key)), "")
        key = str(item.get("id") or text)
        old_text, was_done = known.get(key, ("", False))
        text = old_text if "taskId" in item and not item.get("subject") else shorten(str(text), 160) or old_text
        if item.get("status") in _GONE:
            todos.pop(key, None)
        elif text:
            todos[key] = text, item["status"] in _DONE if "status" in item else was_done
    return todos


def plan_in(call: Event) -> str:
    """The title and the headings of a plan that the user has approved."""
    plan = _arguments(call).get("plan")
    if not isinstance(plan, str) or "doesn't want" in call.output:
        return ""
    headings = re.findall(r"(?m)^#{1,3} +(.+)", plan)
    return shorten("; ".join(headings) if headings[1:] else plan.lstrip("# "), 400)


def _arguments(call: Event) -> dict[str, Any]:
    try:
        given = json.loads(call.text) if tools.is_todo(call.tool) and not call.exit else None
    except ValueError:
        return {}
    return given if isinstance(given, dict) else {}
