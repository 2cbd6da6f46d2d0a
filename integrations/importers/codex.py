"""Codex's rollouts, in the current layout (completed items) and the legacy one (calls joined to their outputs)."""

import glob
import os
import re
import shlex
from contextlib import suppress
from functools import partial

from dhee.integrations.hooks.events import SHELL, input_of, text_of
from dhee.integrations.hosts import Host
from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import HostLog, LogSource, Record, fields, string
from dhee.memory.core import Memory
from dhee.memory.episodes.conversations import from_log, hand_over_from_log
from dhee.store import conversations
from dhee.store.errors import Invalid, PathError
from dhee.store.events import Event
from dhee.store.text import valid

_ROLLOUT = r"rollout-.*\.jsonl(\.zst)?"
_SHELLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec")
_ROLES = {"UserMessage": "user", "AgentMessage": "assistant", "user_message": "user", "agent_message": "assistant"}
_HEADER = r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original token count|Total output lines|Script)\b.*\n)+Output:\n"
_RECENT_DAYS = 3
_SWEEP_EVERY = 3600  # seconds between looks at older days, whose rollouts grow when a conversation is resumed


def sources(path: str) -> list[LogSource]:
    files = logs.files_at(path, _ROLLOUT, ("sessions", "archived_sessions"))
    return [LogSource(file, logs.state_of(file), partial(read, file)) for file in files]


def heading(path: str) -> HostLog | None:
    """Read only the first record. Returns None for a sub-agent's rollout, which may repeat its parent's."""
    for record in logs.records(path):
        if record.get("type") == "session_meta":
            meta = fields(record.get("payload"))
            if not string(meta.get("id")) or "subagent" in fields(meta.get("source")):
                return None
            at = logs.time_of(meta.get("timestamp") or record.get("timestamp")) or logs.modified(path)
            return HostLog(string(meta["id"]), string(meta.get("cwd")), at, [])
    return None


def read(path: str) -> HostLog | None:
    log = heading(path)
    if log is None:
        return None
    items: list[Event] = []
    legacy: list[Event] = []
    calls: dict[str, Record] = {}
    finished = None
    for record in logs.records(path):
        payload = fields(record.get("payload"))
        kind, call_id = string(payload.get("type")), string(payload.get("call_id"))
        if record.get("type") == "event_msg":
            if kind == "item_completed" and (event := _item(fields(payload.get("item")))):
                items.append(event)
            elif kind in _ROLES:
                legacy.append(Event(_ROLES[kind], string(payload.get("message"))))
            elif kind in ("task_complete", "turn_aborted"):
                finished = logs.time_of(record.get("timestamp")) or logs.modified(path)
            elif kind == "task_started":
                finished = None
        elif record.get("type") == "response_item":
            if kind.endswith("_call"):
                calls[call_id] = payload
            elif kind.endswith("_call_output") and call_id in calls:
                legacy.append(_joined(calls.pop(call_id), text_of(payload.get("output"))))
    # The current layout holds calls too. Its items are better: in code mode a call is a script, and they show what ran.
    current = any(event.role == "user" for event in items) or not legacy
    return log._replace(events=items if current else legacy, finished=finished)


def _item(item: Record) -> Event | None:
    kind = string(item.get("type"))
    failed = 1 if item.get("status") in ("failed", "declined") else None
    if kind in _ROLES:
        return Event(_ROLES[kind], text_of(item.get("content")))
    if kind == "CommandExecution":
        output = string(item.get("aggregated_output"))
        return logs.call(SHELL, _command(item.get("command")), output, item.get("exit_code", failed))
    if kind == "FileChange":
        patch = "\n".join(_change(file, fields(change)) for file, change in fields(item.get("changes")).items())
        return logs.call("apply_patch", patch, string(item.get("stdout")) + string(item.get("stderr")), failed)
    if kind == "McpToolCall":
        tool = f"mcp__{string(item.get('server'))}__{string(item.get('tool'))}"
        return logs.call(tool, input_of(item.get("arguments")), text_of(item.get("result")), failed)
    return None


def _change(file: str, change: Record) -> str:
    """Write a file change as a patch, which is the form in which a hook gets it."""
    action = string(change.get("type")).capitalize() or "Update"
    return f"*** {action} File: {file}\n{string(change.get('unified_diff'))}".rstrip()


def _command(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    wrapped = len(words) == 3 and os.path.basename(words[0]).endswith("sh") and words[1] in ("-c", "-lc")
    return words[2] if wrapped else shlex.join(words)


def _joined(call: Record, output: str) -> Event:
    tool = string(call.get("name")) or string(call.get("type")).removesuffix("_call")
    if namespace := string(call.get("namespace")):
        tool = f"{namespace.rstrip('_')}__{tool}"
    arguments = logs.decoded(call.get("arguments")) or call.get("action") or call.get("input")
    code: object = None
    if header := re.match(_HEADER, output):
        said = re.search(r"(?:exited with code|Exit code:) (-?\d{1,9})", header[0])
        output, code = output[header.end() :].lstrip("\n"), int(said[1]) if said else None
    result = fields(logs.decoded(output))
    if "output" in result and ("metadata" in result or (tool == "exec" and "exit_code" in result)):
        output, code = text_of(result), fields(result.get("metadata", result)).get("exit_code")
    if tool == "exec" and (command := _only_command(string(arguments))):
        return logs.call(SHELL, command, output, code)
    if tool in _SHELLS:
        return logs.call(SHELL, _command(fields(arguments).get("cmd", fields(arguments).get("command"))), output, code)
    return logs.call(tool, input_of(arguments), output, code)


def _only_command(script: str) -> str:
    """The command of a code-mode script that does nothing else."""
    found = re.search(r'tools\.exec_command\(\{\s*"?cmd"?\s*:\s*("(?:[^"\\]|\\.)*")\s*[,}]', script)
    return string(logs.decoded(found[1])) if found and script.count("await tools.") == 1 else ""


def follow(memory: Memory, host: Host, since: float) -> None:
    """Store the rollouts that changed after `since`, because Codex skips hooks until the user has trusted them."""
    days = sorted(glob.glob(os.path.join(glob.escape(host.folder), "sessions/*/*/*/")))
    sweep_key, sweep = f"swept:{valid(host.folder)}", str(int(memory.clock() // _SWEEP_EVERY))
    swept = conversations.log_state(memory.db, sweep_key) == sweep
    files = [
        file
        for day in (days[-_RECENT_DAYS:] if swept else days)
        for file in glob.glob(glob.escape(day) + "*")
        if re.fullmatch(_ROLLOUT, os.path.basename(file)) and logs.modified(file) >= since
    ]
    for file in sorted(files, key=logs.modified, reverse=True):  # The newest gets the handoff.
        # `dhee import` writes no handoff, so a rollout that it has read must be read again under a key of our own.
        key, state = f"followed:{valid(file)}", logs.state_of(file)
        with suppress(Invalid, PathError, RecursionError):
            if conversations.log_state(memory.db, key) != state and _take(memory, host.name, file):
                with memory.db.transaction(durable=False):
                    conversations.set_log_state(memory.db, key, state)
    if days and not swept:
        with memory.db.transaction(durable=False):
            conversations.set_log_state(memory.db, sweep_key, sweep)


def _take(memory: Memory, host: str, file: str) -> bool:
    """Store one rollout, unless hooks capture it. Returns False if it must be tried again although it is unchanged."""
    head = heading(file)
    if head is None:
        return True
    memory = logs.seen_from(memory, host, head.folder)
    hooked = conversations.find(memory.db, host, head.session)
    if (memory.checkout and not memory.checkout.captures) or (
        hooked and conversations.last_captured(memory.db, hooked)
    ):
        return False
    log = read(file)
    if log is None or (hooked and not log.finished):  # Within a turn, a hook may be about to bring the same event.
        return True
    if from_log(memory, host, log.session, log.at, log.events) == "skipped":
        return False
    if log.finished and not hooked:
        hand_over_from_log(memory, host, log.session, log.folder, log.at, log.finished)
    return True
