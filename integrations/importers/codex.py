"""Codex's rollouts, in the current layout (completed items) and the legacy one (calls joined to their outputs)."""

import os
import re
import shlex
from functools import partial

from dhee.integrations.hooks.events import SHELL, input_of, text_of
from dhee.integrations.importers import logs
from dhee.integrations.importers.logs import HostLog, LogSource, Record, fields, string
from dhee.store.events import Event

ROLLOUT = r"rollout-.*\.jsonl(\.zst)?"
_SHELLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec")
_ROLES = {"UserMessage": "user", "AgentMessage": "assistant", "user_message": "user", "agent_message": "assistant"}
_HEADER = r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original token count|Total output lines|Script)\b.*\n)+Output:\n"


def sources(path: str) -> list[LogSource]:
    files = logs.files_at(path, ROLLOUT, ("sessions", "archived_sessions"))
    return [LogSource(file, logs.state_of(file), partial(read, file)) for file in files]


def heading(path: str) -> HostLog | None:
    """What the first record says. Nothing for a sub-agent's rollout, which may repeat its parent's."""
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
    # The current layout has the calls as well, but in code mode they are scripts, and its items are what those ran.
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
    """In the words of a patch, which is how a hook gets it."""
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
