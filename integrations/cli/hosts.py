"""dhee install, uninstall, harness status and router enforce."""

import os
from collections.abc import Sequence
from contextlib import suppress

from dhee.integrations.hosts import exports, homes, installer
from dhee.integrations.hosts.wiring import Setup
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store import host_files
from dhee.store.errors import StoreError, UsageError
from dhee.store.settings import ENFORCING
from dhee.store.text import suggestion

_HARNESS = Flag(
    "--harness",
    f"only this host, found or not; may be repeated: {', '.join(homes.HOSTS)}; or all that are found",
    "HOST",
)
_DRY_RUN = Flag("--dry-run", "show the changes, and make none")


def _chosen(call: Call, default: Sequence[str] = homes.HOSTS) -> list[str]:
    names = [name.replace("_", "-") for given in call.arguments.every("harness") for name in given.split(",")]
    for name in names:
        if name not in (*homes.HOSTS, "all"):
            raise UsageError(f"unknown host '{name}'{suggestion(name, homes.HOSTS)} (hosts: {', '.join(homes.HOSTS)})")
    return list(dict.fromkeys(host for name in names or ["all"] for host in (default if name == "all" else [name])))


def _apply(call: Call, setups: list[Setup], *, remove: bool, after: str, **more: object) -> None:
    dry = "dry-run" in call.arguments
    outcomes = installer.apply(call.memory.home, setups, remove=remove, dry=dry)
    lines = []
    for outcome in outcomes:
        if outcome.result == "left alone":
            call.fail(f"left {outcome.path} alone: {outcome.detail}")
        elif outcome.result != "unchanged":
            kept = f"; the old one is {outcome.backup}" if outcome.backup else ""
            lines.append(f"{outcome.host}: {'would have ' * dry}{outcome.result} {outcome.path} ({outcome.what}){kept}")
            lines += [outcome.detail] * dry
    try:
        for problem in [] if dry else exports.refresh(call.memory):
            call.warn(problem)
    except StoreError as error:
        call.warn(f"the skills were not brought up to date: {error}")
    if any(outcome.path.endswith("hooks.json") and outcome.host == "codex" and outcome.detail for outcome in outcomes):
        lines += ["Codex skips new hooks until you trust them: start it, and enter /hooks"] * (not remove)
    hosts = list(dict.fromkeys(setup.host for setup in setups))
    data = {"hosts": hosts, "files": [outcome._asdict() for outcome in outcomes], "dry_run": dry, **more}
    call.report(data, "\n".join([*(lines or ["Nothing to change"]), *[after] * (bool(after) and not dry)]))


@command("install", "", _HARNESS, _DRY_RUN, JSON)
def install(call: Call) -> None:
    """Wire Dhee into each agent on this machine: hooks, the MCP server, instructions and skills."""
    hosts = _chosen(call, [host for host in homes.HOSTS if homes.is_present(host)])
    _apply(
        call,
        [Setup.now(host) for host in hosts],
        remove=False,
        after="" if hosts else "No agent was found; `--harness HOST` wires one anyway",
    )


@command("uninstall", "", _HARNESS, _DRY_RUN, JSON)
def uninstall(call: Call) -> None:
    """Take Dhee out of the agents' settings. The memory stays."""
    home = call.memory.home
    setups = [setup for host in _chosen(call) for setup in installer.setups_of(home, host)]
    _apply(call, setups, remove=True, after=f"The memory stays in {home.data}")


@command("harness status", "", _HARNESS, JSON)
def harness_status(call: Call) -> None:
    """Say what is really active in each agent."""
    from dhee.integrations.hosts import status

    found = [status.of_host(call.memory.home, call.memory.db, host) for host in _chosen(call)]
    lines = []
    for host, state, problems, last in found:
        lines += [f"{host:12}{state}" + (f"; its hooks last ran {last}" if last else "")]
        lines += [f"{'':12}{problem}" for problem in problems]
    call.report({"hosts": [each._asdict() for each in found]}, "\n".join(lines))


@command("router enforce", "[on|off]", JSON)
def enforce(call: Call) -> None:
    """Have hooks turn heavy commands away towards `dhee exec`. It is off unless you turn it on."""
    home, wanted = call.memory.home, next(iter(call.operands), None)
    if wanted not in (None, "on", "off"):
        raise UsageError(f"'{wanted}' is neither on nor off")
    if wanted == "on":
        host_files.replace(home.file(ENFORCING), b"")
    elif wanted == "off":
        with suppress(FileNotFoundError):
            os.unlink(home.file(ENFORCING))
    is_on = os.path.exists(home.file(ENFORCING))
    state = f"Enforcement is {'on' if is_on else 'off'}"
    # Its hook is registered only while it is on.
    setups = [setup for host in homes.HOSTS for setup in installer.wired(home, host) if os.path.exists(setup.folder)]
    if wanted and setups:
        _apply(call, setups, remove=False, after=state, enforce=is_on)
    else:
        call.report({"hosts": [], "files": [], "dry_run": False, "enforce": is_on}, state)
