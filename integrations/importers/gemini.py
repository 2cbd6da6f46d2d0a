"""Gemini CLI's chats: JSON Lines or, from older releases, one JSON object."""

import hashlib
import os
import re
from functools import partial

from dhee.integrations.hooks.events import SHELL, input_of, text_of
from dhee.integrations.hosts import contents
from dhee.integrations.hosts.gemini import Gemini, split_result
from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import HostLog, LogSource, Record, fields, objects, string
from dhee.store.events import Event

_MESSAGE_TYPES = ("user", "gemini")


def sources(path: str) -> list[LogSource]:
    files = logs.files_at(path, r"(session-|chat).*\.jsonl?", ("tmp",))
    return [LogSource(file, logs.state_of(file), partial(read, file)) for file in files]


def read(path: str) -> HostLog | None:
    head: Record = {}
    messages: dict[str, Record] = {}  # A message is written again as it grows, and keeps its place.
    for record in [fields(logs.decoded(_text(path)))] if path.endswith(".json") else logs.records(path):
        if "sessionId" in record:
            head = head or record
        for message in (record, *objects(fields(record.get("$set", record)).get("messages"))):
            if string(message.get("type")) in _MESSAGE_TYPES:
                messages[string(message.get("id")) or str(len(messages))] = message
    if not string(head.get("sessionId")) or head.get("kind") == "subagent":
        return None
    return HostLog(
        string(head["sessionId"]),
        _folder(path, string(head.get("projectHash"))),
        logs.time_of(head.get("startTime")) or logs.modified(path),
        [event for message in messages.values() for event in _events(message)],
    )


def _events(message: Record) -> list[Event]:
    text = text_of(message.get("content"))
    if message["type"] == "user":
        text = logs.without(text, "hook_context").partition("--- Content from referenced files ---")[0]
        return [] if text.startswith("<session_context>") else [Event("user", text)]
    done = [call for call in objects(message.get("toolCalls")) if call.get("result")]
    return [Event("assistant", text), *map(_call, done)]


def _call(call: Record) -> Event:
    responses = [fields(fields(part.get("functionResponse")).get("response")) for part in objects(call["result"])]
    result = "\n".join(text_of(response) or text_of(response.get("error")) for response in responses)
    tool = Gemini.tool_name(string(call.get("name")))
    output, code = split_result(logs.without(result, "hook_context"), tool == SHELL)
    failed = call.get("status") in ("error", "cancelled")
    return logs.call(tool, input_of(call.get("args")), output, (code or 1) if failed else code)


def _folder(path: str, project_hash: str) -> str:
    """Find a chat's project folder from its path, HOME/tmp/PROJECT/chats, where PROJECT is a short name or a hash."""
    project, found, _ = path.rpartition("/chats/")
    if not found:
        return ""
    if root := _text(os.path.join(project, ".project_root")).strip():
        return root
    name = os.path.basename(project)
    registry = fields(logs.decoded(_text(os.path.join(os.path.dirname(os.path.dirname(project)), "projects.json"))))
    for folder, short in fields(registry.get("projects")).items():
        if short == name or hashlib.sha256(string(folder).encode()).hexdigest() in (name, project_hash):
            return folder
    return "" if re.fullmatch(r"[0-9a-f]{64}", name) else name


def _text(path: str) -> str:
    return contents(path).decode("utf-8-sig", errors="replace")
