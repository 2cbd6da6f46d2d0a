"""What is really active in each host."""

import json
import os
import select
import shutil
import subprocess
import time
from contextlib import suppress
from typing import Any, NamedTuple

from dhee.integrations import programs
from dhee.integrations.hosts import homes, installer
from dhee.integrations.hosts.wiring import Setup
from dhee.store import conversations, times
from dhee.store.database import Database
from dhee.store.errors import StoreError
from dhee.store.settings import Home, switched_on


class Status(NamedTuple):
    host: str
    state: str  # active, incomplete, not installed or not found
    problems: list[str]
    last_hook: str | None


def of_host(home: Home, db: Database, host: str) -> Status:
    last = None
    with suppress(StoreError):
        last = times.iso(at) if (at := conversations.last_of_host(db, host)) else None
    setups = [setup for setup in installer.setups_of(home, host) if homes.is_present(host, setup.variables)]
    if not setups:
        return Status(host, "not found", [], last)
    outcomes = installer.apply(home, setups, dry=True)
    if not installer.wired(home, host) and not any(
        o.result == "unchanged" and os.path.exists(o.path) for o in outcomes
    ):
        return Status(host, "not installed", [], last)
    problems = [
        f"{o.path}: {o.detail}" if o.result == "left alone" else f"{o.path} lacks its {o.what}; run `dhee install`"
        for o in outcomes
        if o.result != "unchanged"
    ]
    problems += dict.fromkeys(problem for setup in setups for problem in _turned_off(setup))
    if host != "aider" and not os.access(program := programs.path("dhee-hook"), os.X_OK):
        problems.append(f"{program} is missing; install Dhee again")
    return Status(host, "incomplete" if problems else "active", problems, last)


def _turned_off(setup: Setup) -> list[str]:
    from dhee.integrations.hosts.edits import read_settings

    host = setup.host
    problems = ["DHEE_DISABLED is set, so hooks do nothing"] * (switched_on("DHEE_DISABLED") and host != "aider")
    with suppress(OSError, ValueError, AttributeError):
        if host == "claude-code" and read_settings(f"{setup.folder}/settings.json").get("disableAllHooks"):
            problems.append("disableAllHooks is set in its settings")
        if (
            host == "gemini"
            and read_settings(f"{setup.folder}/settings.json").get("hooksConfig", {}).get("enabled") is False
        ):
            problems.append("hooksConfig.enabled is false in its settings")
        if host == "hermes":
            config = read_settings(f"{setup.folder}/config.yaml")
            problems += ["plugins.disabled names dhee"] * (
                "dhee" in ((config.get("plugins") or {}).get("disabled") or ())
            )
            provider = (config.get("memory") or {}).get("provider")
            if provider and provider != "dhee":
                problems.append(f"its memory provider is {provider}; set memory.provider to dhee in config.yaml")
    if host == "codex":
        states = _codex_trust(setup.folder)
        if states is None:
            problems.append(
                "whether Codex trusts the hooks is unknown, since `codex` is not on the PATH or did not answer"
            )
        elif not states or set(states) - {"trusted", "managed"}:
            problems.append("Codex skips the hooks until you trust them: start it, and enter /hooks")
    return problems


def _codex_trust(folder: str) -> list[str] | None:
    """Only Codex knows how it hashes a hook, so it is asked."""
    program = shutil.which("codex")
    if program is None:
        return None
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "dhee", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [os.path.expanduser("~")]}},
    ]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with (
        suppress(OSError, ValueError, KeyError, TypeError),
        subprocess.Popen(
            [program, "app-server"], bufsize=0, env=os.environ | {"CODEX_HOME": folder}, **pipes
        ) as server,
    ):
        assert server.stdin and server.stdout
        try:
            server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
            deadline = time.monotonic() + 15
            while select.select([server.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
                if (reply := json.loads(server.stdout.readline())).get("id") == 2:
                    ours = [h for place in reply["result"]["data"] for h in place["hooks"] if "dhee-hook" in str(h)]
                    return [hook["trustStatus"] if hook.get("enabled", True) else "disabled" for hook in ours]
        finally:
            server.terminate()
    return None
