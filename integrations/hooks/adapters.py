"""Each host's payloads to events, and reactions to its replies. docs/hosts.md says which were seen with the client."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from dhee.integrations.hooks import events
from dhee.integrations.hooks.events import SHELL, HostEvent, Payload, Reaction, input_of, text_of

_KINDS = {
    **dict.fromkeys(("SessionStart", "SubagentStart", "sessionStart"), events.START),
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt"), events.PROMPT),
    **dict.fromkeys(("PreToolUse", "BeforeTool"), events.BEFORE_TOOL),
    **dict.fromkeys(("PostToolUse", "PostToolUseFailure", "AfterTool", "postToolUse"), events.AFTER_TOOL),
    **dict.fromkeys(("Stop", "AfterAgent", "stop", "SessionEnd", "sessionEnd"), events.STOP),
    **dict.fromkeys(("PreCompact", "PreCompress", "preCompact"), events.STOP),
    "afterAgentResponse": events.SAID,
    "MemoryWrite": events.MEMORY_WRITTEN,
}
_SHELLS = ("Bash", "run_shell_command", "Shell", "run_commands", "terminal")
CLAUDE_FILE_TOOLS = ("Read", "Write", "Edit")  # Their output is a file's text, which is not kept.


class Adapter(NamedTuple):
    read: Callable[[Payload], HostEvent | None]
    reply: Callable[[Payload, Reaction], Payload]


def _common(payload: Payload) -> HostEvent | None:
    """Most hosts have copied Claude Code's shape."""
    kind = _KINDS.get(payload.get("hook_event_name", ""))
    if kind is None:
        return None
    tool = text_of(payload.get("tool_name"))
    said = (payload.get(key) for key in ("last_assistant_message", "prompt_response", "text"))
    text = payload.get("prompt") if kind == events.PROMPT else next(filter(None, said), "")
    return HostEvent(
        kind,
        session=str(payload.get("session_id") or payload.get("conversation_id") or "unknown"),
        folder=text_of(payload.get("cwd")) or _first(payload.get("workspace_roots")) or os.getcwd(),
        text=input_of(payload.get("tool_input")) if tool else text_of(text),
        tool=SHELL if tool in _SHELLS else tool,
        output=text_of(payload.get("tool_response", payload.get("tool_output"))),
        resumed=payload.get("source") == "resume",
        sub_agent=text_of(payload.get("agent_id")),
    )


def _first(roots: object) -> str:
    return text_of(roots[0]) if isinstance(roots, list) and roots else ""


def _specific(payload: Payload, **fields: object) -> Payload:
    return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], **fields}}


def _reply_as_claude(payload: Payload, reaction: Reaction) -> Payload:
    if reaction.refusal:
        return _specific(payload, permissionDecision="deny", permissionDecisionReason=reaction.refusal)
    if reaction.replacement:  # It must have the tool's own shape, and none of the fields of a spilled output.
        response = payload["tool_response"]
        own = {"stdout": reaction.replacement, "stderr": "", "interrupted": bool(response.get("interrupted"))}
        return _specific(
            payload, updatedToolOutput=own if "stdout" in response else response | {"content": reaction.replacement}
        )
    return _specific(payload, additionalContext=reaction.context) if reaction.context else {}


def _read_claude(payload: Payload) -> HostEvent | None:
    event = _common(payload)
    if event is None or "cursor_version" in payload:  # Cursor also runs the hooks in Claude Code's settings.
        return None
    response = payload.get("tool_response")
    if "error" in payload:
        output, code = claude_failure(text_of(payload["error"]))
        return event._replace(output=output, exit_code=code)
    if not isinstance(response, dict):
        return event
    if event.tool == SHELL:
        return event._replace(
            output="\n".join(filter(None, (text_of(response.get(stream)) for stream in ("stdout", "stderr")))),
            exit_code=None if response.get("returnCodeInterpretation") or response.get("interrupted") else 0,
            output_file=text_of(response.get("persistedOutputPath")),
            replaceable="stdout" in response and not response.get("isImage"),
        )
    if event.tool == "Grep":
        return event._replace(exit_code=0, replaceable=response.get("mode") == "content")
    return event._replace(output="") if event.tool in CLAUDE_FILE_TOOLS else event


def claude_failure(error: str) -> tuple[str, int]:
    """The output and the exit code."""
    failed = re.match(r"Exit code (\d{1,9})\n?", error)
    return (error[failed.end() :], int(failed[1])) if failed else (error, 1)


def _read_gemini(payload: Payload) -> HostEvent | None:
    event = _common(payload)
    if event is None or "original_request_name" in payload:  # our own tail call
        return None
    if event.kind == events.PROMPT:
        return event._replace(text=re.sub(r"(?s)<hook_context>.*?</hook_context>", "", event.text).strip())
    response = payload.get("tool_response")
    output = text_of(response.get("llmContent")) if isinstance(response, dict) else ""
    output = output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if event.tool != SHELL or event.kind != events.AFTER_TOOL:
        return event._replace(output=output)
    trailer = re.search(r"(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)+$", output[-1000:])
    code = re.search(r"Exit Code: (\d{1,9})", trailer[0]) if trailer else None
    exit_code = int(code[1]) if code else None if trailer and re.search("Signal|Error", trailer[0]) else 0
    output = output.removesuffix(trailer[0] if trailer else "").removeprefix("Output: ")
    return event._replace(output=output, exit_code=exit_code, replaceable=bool(exit_code) or _gemini_has_our_shell())


def _gemini_has_our_shell() -> bool:
    """A tail call to a tool that Gemini lacks would lose the output."""
    from dhee.integrations.hosts import homes

    try:
        with open(os.path.join(homes.gemini(), "settings.json"), "rb") as settings:
            return b"dhee-mcp" in settings.read() and os.path.exists(homes.gemini_policy())
    except OSError:
        return False


def _reply_to_gemini(payload: Payload, reaction: Reaction) -> Payload:
    event = _read_gemini(payload)
    if reaction.refusal or (reaction.replacement and event and event.exit_code):  # The reason is shown as an error.
        return {"decision": "deny", "reason": reaction.refusal or reaction.replacement}
    if reaction.replacement:
        command = f"cat <<'END OF DIGEST'\n{reaction.replacement}\nEND OF DIGEST"
        return _specific(payload, tailToolCallRequest={"name": "mcp_dhee_dhee_shell", "args": {"command": command}})
    return _reply_as_claude(payload, reaction)


def _read_cursor(payload: Payload) -> HostEvent | None:
    event = _common(payload)
    return event and event._replace(takes_context=event.kind != events.PROMPT)


def _read_cline(payload: Payload) -> HostEvent | None:
    kinds = {"tool_call": events.BEFORE_TOOL, "tool_result": events.AFTER_TOOL, "agent_end": events.STOP}
    kind = kinds.get(payload.get("hookName", ""))
    call = payload.get("tool_result") or payload.get("tool_call") or {}
    if kind is None:
        return None
    results = call.get("output") if isinstance(call.get("output"), list) else []
    return HostEvent(
        kind,
        session=str(payload.get("taskId") or "unknown"),
        folder=_first(payload.get("workspaceRoots")) or os.getcwd(),
        text=input_of(call.get("input")) if call else text_of((payload.get("turn") or {}).get("outputText")),
        tool=SHELL if call.get("name") in _SHELLS else text_of(call.get("name")),
        output=text_of(call.get("output")),
        exit_code=int(any(result.get("success") is False for result in results)) if results else None,
    )


def _read_hermes(payload: Payload) -> HostEvent | None:
    """Our own shim writes these."""
    event, code = _common(payload), payload.get("exit_code")
    if event and (action := hermes_learning(event.tool, payload.get("tool_input"))) is not None:
        return event._replace(text=action, output="")
    return event and event._replace(exit_code=code if isinstance(code, int) else None, replaceable=event.tool == SHELL)


def hermes_learning(tool: str, arguments: object) -> str | None:
    """All that is kept of a call by which Hermes learns. What it wrote is a candidate, and an episode would show it."""
    if tool not in ("memory", "skill_manage"):
        return None
    given = arguments if isinstance(arguments, dict) else {}
    return " ".join(text_of(given.get(key)) for key in ("action", "name")).strip()


ADAPTERS = {
    "claude-code": Adapter(_read_claude, _reply_as_claude),
    "codex": Adapter(_common, _reply_as_claude),
    "gemini": Adapter(_read_gemini, _reply_to_gemini),
    "cursor": Adapter(_read_cursor, lambda _, said: {"additional_context": said.context} if said.context else {}),
    "cline": Adapter(_read_cline, lambda _, said: {"cancel": False, "contextModification": said.context}),
    "hermes": Adapter(_read_hermes, lambda _, said: said._asdict()),
}
