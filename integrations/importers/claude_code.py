"""Claude Code's transcripts."""

import heapq
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from dhee.integrations.hooks.events import SHELL, input_of, text_of
from dhee.integrations.hosts.claude_code import FILE_TOOLS, ClaudeCode, split_error
from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import HostLog, LogSource, Record, fields, objects, string
from dhee.store.events import Event

_ADDED = ("system-reminder", "ide_opened_file", "ide_selection", "user-prompt-submit-hook")
_NOT_SAID = ("<local-command-", "<bash-", "<task-notification>", "[Request interrupted by user")
_NOT_TURNS = ("isMeta", "isCompactSummary", "isApiErrorMessage")


class _Timed(NamedTuple):
    at: float
    event: Event


def sources(path: str) -> list[LogSource]:
    files = logs.files_at(path, r"(?!agent-|history\.).*\.jsonl", ("projects",))
    return [LogSource(file, logs.state_of(file, *_sub_agents(file)), partial(read, file)) for file in files]


def _sub_agents(path: str) -> list[str]:
    folder = os.path.join(os.path.splitext(path)[0], "subagents")
    return logs.files_at(folder, r"agent-.*\.jsonl") if os.path.isdir(folder) else []


def read(path: str) -> HostLog | None:
    """Merge the tool calls of sub-agents into their parent's, as hooks do. Returns None for a sub-agent's own file."""
    turns = list(_turns(path))
    own = [turn for turn in turns if not turn.get("isSidechain") and string(turn.get("sessionId"))]
    if not own:
        return None
    threads = [_events(turns), *(_events(_turns(file)) for file in _sub_agents(path))]
    return HostLog(
        string(own[-1]["sessionId"]),  # A fork begins with the records of the session that it came from.
        next(filter(None, (string(turn.get("cwd")) for turn in own)), ""),
        logs.time_of(own[0].get("timestamp")) or logs.modified(path),
        [timed.event for timed in heapq.merge(*threads, key=lambda timed: timed.at)],
    )


def _turns(path: str) -> Iterator[Record]:
    seen = set()
    for record in logs.records(path):
        uuid = string(record.get("uuid"))
        if record.get("type") in ("user", "assistant") and not (uuid and uuid in seen):
            seen.add(uuid)
            record.pop("toolUseResult", None)  # It can hold whole files, and the tool_result block is enough.
            yield record


def _events(turns: Iterable[Record]) -> Iterator[_Timed]:
    calls: dict[str, Record] = {}
    at = 0.0
    for turn in turns:
        at = logs.time_of(turn.get("timestamp")) or at
        message = fields(turn.get("message"))
        if any(turn.get(mark) for mark in _NOT_TURNS) or message.get("model") == "<synthetic>":
            continue
        said = [string(message.get("content"))]
        for block in objects(message.get("content")):
            if block.get("type") == "text":
                said.append(string(block.get("text")))
            elif block.get("type") == "tool_use":
                calls[string(block.get("id"))] = block
            elif block.get("type") == "tool_result" and (use := calls.pop(string(block.get("tool_use_id")), None)):
                yield _Timed(at, _call(use, block))
        text = "\n".join(filter(None, map(_typed, said) if turn["type"] == "user" else said))
        if text and not turn.get("isSidechain"):
            yield _Timed(at, Event(turn["type"], text))


def _typed(text: str) -> str:
    """Keep only what the user wrote. A slash command counts only if it was given a task of several words."""
    text = logs.without(text, *_ADDED)
    if text.startswith(("<command-name>", "<command-message>")):
        parts = dict(re.findall(r"(?s)<command-(name|args)>\s*(.*?)\s*</command-\1>", text))
        return f"{parts.get('name', '')} {parts['args']}" if " " in parts.get("args", "") else ""
    return "" if text.startswith(_NOT_SAID) else text


def _call(use: Record, result: Record) -> Event:
    tool, text = ClaudeCode.tool_name(string(use.get("name"))), input_of(use.get("input"))
    output = logs.without(text_of(result.get("content")), *_ADDED)
    if result.get("is_error"):
        return logs.call(tool, text, *split_error(output))
    return logs.call(tool, text, "" if tool in FILE_TOOLS else output, 0 if tool == SHELL else None)
