"""What is written where, for each host."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from dhee.integrations import programs
from dhee.integrations.hosts import edits, homes, instructions
from dhee.integrations.hosts.edits import FileEdit, drop, section, set_items
from dhee.store.settings import AIDER_FILES, ENFORCING, PASSED_ON, Home, to_pass_on

# These cannot reach the host. dhee_bash, dhee_read and dhee_grep can, and are never approved in advance.
SAFE_TOOLS = ("dhee_shell", "remember", "recall", "context", "checkpoint", "dhee_agent", "dhee_expand_result")
_OUR_HOOK = r"dhee-hook['\"]? |\bdhee\.hooks\."  # the second is the original Dhee's
_TIMEOUT = 10  # seconds; the hook keeps a much shorter deadline of its own
# Codex begins without the tools of a server that needs over a second to start, as ours does. `required = true` would
# also make it wait, but then it would not start at all without Dhee. The odd value tells ours from a user's own.
_CODEX_GRACE = ("mcp_optional_startup_grace_ms", 5001)


class Setup(NamedTuple):
    """One home of one host."""

    host: str
    variables: dict[str, str]  # where that home is, and the store

    @classmethod
    def now(cls, host: str) -> "Setup":
        return cls(host, to_pass_on() | homes.moving(host))

    @property
    def folder(self) -> str:
        return homes.of(self.host, self.variables)

    @property
    def key(self) -> str:
        """Claude Code keeps its state elsewhere once its variable is set, even if that names the usual folder."""
        return homes.claude_state(self.variables) if self.host == "claude-code" else self.folder

    @property
    def _passed(self) -> dict[str, str]:
        """Some hosts pass almost no variables on, and each door must find the same store."""
        return {name: value for name, value in self.variables.items() if name in PASSED_ON}

    @property
    def hook(self) -> list[str]:
        variables = [f"{name}={value}" for name, value in self._passed.items()]
        return [*["env"] * bool(variables), *variables, programs.path("dhee-hook"), self.host]

    @property
    def server(self) -> dict[str, Any]:
        return {"command": programs.path("dhee-mcp"), "args": [], "env": {"DHEE_AGENT_ID": self.host, **self._passed}}


def _set_server(data: Any, table: str, entry: Mapping[str, Any]) -> None:
    """What the user has added to our entry stays. Another program's entry goes whole, with any approval in it."""
    servers = section(data, table)
    if section(servers, "dhee").get("command") != entry["command"]:
        for key in list(servers["dhee"]):
            del servers["dhee"][key]
    for key, value in entry.items():
        if key == "env":
            variables = section(servers, "dhee", key)
            variables.update({name: setting for name, setting in value.items() if variables.get(name) != setting})
            for name in set(PASSED_ON) - value.keys():
                variables.pop(name, None)
        elif key not in servers["dhee"] or (key in ("command", "args") and servers["dhee"][key] != value):
            servers["dhee"][key] = value


def _server_edit(path: str, table: str, entry: Mapping[str, Any]) -> FileEdit:
    return edits.settings(path, "MCP server", lambda d: _set_server(d, table, entry), lambda d: drop(d, table, "dhee"))


def _is_our_hook(entry: Any) -> bool:
    return isinstance(entry, dict) and bool(re.search(_OUR_HOOK, f"{entry.get('command')} "))


def _set_hooks(data: Any, wanted: Mapping[str, Any]) -> None:
    """`wanted` has our one entry for each event. Ours go from every other event, and from among the user's own."""
    for event in {**(data.get("hooks") or {}), **wanted}:
        groups = (data.get("hooks") or {}).get(event)
        if event not in wanted and not (isinstance(groups, list) and all(isinstance(g, dict) for g in groups)):
            continue
        for group in groups or ():
            if not all(map(_is_our_hook, group.get("hooks", ()))):
                group["hooks"] = [hook for hook in group["hooks"] if not _is_our_hook(hook)]
        ours = [wanted[event]] if event in wanted else []
        set_items(data, ("hooks", event), ours, lambda group: any(map(_is_our_hook, group.get("hooks") or [group])))


def _nested(setup: Setup, events: str, enforced: tuple[str, str] | None, timeout: int = _TIMEOUT) -> dict[str, Any]:
    group = {"hooks": [{"type": "command", "command": shlex.join(setup.hook), "timeout": timeout}]}
    return dict.fromkeys(events.split(), group) | ({enforced[0]: {"matcher": enforced[1], **group}} if enforced else {})


def _claude_code(setup: Setup, enforcing: bool) -> list[FileEdit]:
    events = "SessionStart SubagentStart UserPromptSubmit PostToolUse PostToolUseFailure PreCompact Stop SessionEnd"
    allowed = [f"mcp__dhee__{tool}" for tool in SAFE_TOOLS]

    def wire(data: Any) -> None:
        if "dhee.hooks." in str(data.get("hooks")) or "dhee" in (data.get("mcpServers") or {}):
            drop(data, "mcpServers", "dhee")
            set_items(data, ("permissions", "allow"), [], lambda rule: str(rule).startswith("mcp__dhee"))
        _set_hooks(data, _nested(setup, events, ("PreToolUse", "Bash") if enforcing else None))
        set_items(data, ("permissions", "allow"), allowed, allowed.__contains__)

    def unwire(data: Any) -> None:
        _set_hooks(data, {})
        set_items(data, ("permissions", "allow"), [], allowed.__contains__)

    return [
        edits.settings(f"{setup.folder}/settings.json", "hooks, approvals", wire, unwire),
        _server_edit(homes.claude_state(setup.variables), "mcpServers", {"type": "stdio", **setup.server}),
        edits.block(f"{setup.folder}/CLAUDE.md", instructions.text("claude-code")),
    ]


def _codex(setup: Setup, enforcing: bool) -> list[FileEdit]:
    hooks = _nested(
        setup,
        "SessionStart UserPromptSubmit PostToolUse PreCompact Stop",
        ("PreToolUse", "Bash") if enforcing else None,
    )
    approved = {tool: {"approval_mode": "approve"} for tool in SAFE_TOOLS}
    override = f"{setup.folder}/AGENTS.override.md"

    def wire(data: Any) -> None:
        data.setdefault(*_CODEX_GRACE)
        _set_server(data, "mcp_servers", {**setup.server, "tools": approved})

    def unwire(data: Any) -> None:
        if _CODEX_GRACE in data.items():
            drop(data, _CODEX_GRACE[0])
        drop(data, "mcp_servers", "dhee")

    return [
        edits.settings(
            f"{setup.folder}/hooks.json", "hooks", lambda d: _set_hooks(d, hooks), lambda d: _set_hooks(d, {})
        ),
        edits.settings(f"{setup.folder}/config.toml", "MCP server", wire, unwire),
        edits.block(f"{setup.folder}/AGENTS.md", instructions.text("codex")),
        *[edits.block(override, instructions.text("codex"))] * os.path.exists(override),  # It hides AGENTS.md.
    ]


def _gemini(setup: Setup, enforcing: bool) -> list[FileEdit]:
    events = "SessionStart BeforeAgent AfterTool AfterAgent PreCompress SessionEnd"
    hooks = _nested(setup, events, ("BeforeTool", "run_shell_command") if enforcing else None, 1000 * _TIMEOUT)
    rules = "".join(
        f'\n[[rule]]\nmcpName = "dhee"\ntoolName = "{t}"\ndecision = "allow"\npriority = 1\n' for t in SAFE_TOOLS
    )

    def wire(data: Any) -> None:
        _set_hooks(data, hooks)
        _set_server(data, "mcpServers", setup.server)

    def unwire(data: Any) -> None:
        _set_hooks(data, {})
        drop(data, "mcpServers", "dhee")

    return [
        edits.settings(f"{setup.folder}/settings.json", "hooks, MCP server", wire, unwire),
        edits.own_file(
            homes.gemini_policy(setup.variables),
            "approvals",
            f"# Dhee's tools that cannot reach this machine.\n{rules}",
        ),
        edits.block(f"{setup.folder}/GEMINI.md", instructions.text("gemini")),
    ]


def _hermes(setup: Setup, enforcing: bool) -> list[FileEdit]:
    with open(os.path.join(os.path.dirname(__file__), "hermes_shim.py"), encoding="utf-8") as source:
        shim = source.read().replace('["dhee-hook", "hermes"]', repr(setup.hook))
    shim = shim.replace('INSTRUCTIONS = ""', f"INSTRUCTIONS = {instructions.text('hermes')!r}")
    shim = shim.replace("ENFORCING = False", f"ENFORCING = {enforcing}")
    manifest = "name: dhee\nversion: '1'\ndescription: The memory that your coding agents share\nkind: standalone\n"

    def wire(data: Any) -> None:
        if not section(data, "memory").get("provider"):  # There can be only one, and the user's choice stands.
            data["memory"]["provider"] = "dhee"
        set_items(data, ("plugins", "enabled"), ["dhee"], lambda name: name == "dhee")
        # Hermes asks before no MCP call, so the tools that reach the host are not offered to it at all.
        _set_server(data, "mcp_servers", {**setup.server, "tools": {"include": list(SAFE_TOOLS)}})

    def unwire(data: Any) -> None:
        if (data.get("memory") or {}).get("provider") == "dhee":
            drop(data, "memory", "provider")
        set_items(data, ("plugins", "enabled"), [], lambda name: name == "dhee")
        drop(data, "mcp_servers", "dhee")

    originals = [f"{setup.folder}/plugins/memory/dhee/{name}" for name in ("__init__.py", "plugin.yaml")]
    return [
        edits.own_file(f"{setup.folder}/plugins/dhee/__init__.py", "memory provider", shim),
        edits.own_file(f"{setup.folder}/plugins/dhee/plugin.yaml", "its manifest", manifest),
        edits.settings(f"{setup.folder}/config.yaml", "provider, MCP server", wire, unwire),
        *(FileEdit(path, "the original's plugin", lambda _: None, lambda old: old) for path in originals),
    ]


def _cursor(setup: Setup, enforcing: bool) -> list[FileEdit]:
    events = "sessionStart beforeSubmitPrompt postToolUse afterAgentResponse preCompact stop".split()  # noqa: SIM905
    hooks = dict.fromkeys(events, {"command": shlex.join(setup.hook), "timeout": _TIMEOUT})  # noqa: RUF024

    def wire(data: Any) -> None:
        data.setdefault("version", 1)
        _set_hooks(data, hooks)

    return [
        edits.settings(f"{setup.folder}/hooks.json", "hooks", wire, lambda data: _set_hooks(data, {})),
        _server_edit(f"{setup.folder}/mcp.json", "mcpServers", setup.server),
    ]


def _cline(setup: Setup, enforcing: bool) -> list[FileEdit]:
    script = f"#!/bin/sh\nexec {shlex.join(setup.hook)}\n"
    server = {**setup.server, "autoApprove": list(SAFE_TOOLS)}
    events = ("PreToolUse", "PostToolUse", "TaskComplete")
    return [
        *(edits.own_file(f"{setup.folder}/hooks/{event}", "hook", script, executable=True) for event in events),
        _server_edit(f"{setup.folder}/data/settings/cline_mcp_settings.json", "mcpServers", server),
        edits.own_file(f"{setup.folder}/rules/dhee.md", "instructions", instructions.text("cline")),
    ]


def _aider(home: Home) -> list[FileEdit]:
    file = home.file(f"{AIDER_FILES}/global.md")

    def set_read(*ours: str) -> Any:
        return lambda data: set_items(
            data, ("read",), list(ours), lambda path: str(path).endswith(f"/{AIDER_FILES}/global.md")
        )

    return [edits.settings(homes.aider_config(), "context file", set_read(file), set_read())]


def edits_for(setup: Setup, home: Home) -> list[FileEdit]:
    if setup.host == "aider":
        return _aider(home)
    plans = {"claude-code": _claude_code, "codex": _codex, "gemini": _gemini, "hermes": _hermes, "cursor": _cursor}
    return plans.get(setup.host, _cline)(setup, os.path.exists(home.file(ENFORCING)))
