"""dhee install, uninstall, harness status, router enforce and slim."""

import os
from contextlib import suppress

from dhee.integrations.hosts import exports, homes, installing, record
from dhee.shell.arguments import Flag
from dhee.shell.call import Call
from dhee.shell.command import JSON, command
from dhee.store import host_files
from dhee.store.errors import Invalid, StoreError, UsageError
from dhee.store.text import count_tokens, decode, suggestion

_HARNESS = Flag("--harness", f"only this host, found or not; may be repeated: {', '.join(homes.HOSTS)}", "HOST")
_DRY_RUN = Flag("--dry-run", "show the changes, and make none")


def _chosen(call: Call) -> list[str]:
    names = [name.replace("_", "-") for given in call.arguments.every("harness") for name in given.split(",")]
    for name in names:
        if name not in (*homes.HOSTS, "all"):
            raise UsageError(f"unknown host '{name}'{suggestion(name, homes.HOSTS)} (hosts: {', '.join(homes.HOSTS)})")
    return [] if "all" in names else list(dict.fromkeys(names))


def _apply(call: Call, hosts: list[str], *, remove: bool, after: str) -> None:
    dry = "dry-run" in call.arguments
    outcomes = installing.apply(call.memory.home, hosts, remove=remove, dry=dry)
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
    data = {"hosts": hosts, "files": [outcome._asdict() for outcome in outcomes], "dry_run": dry}
    call.report(data, "\n".join([*(lines or ["Nothing to change"]), *[after] * (bool(after) and not dry)]))


@command("install", "", _HARNESS, _DRY_RUN, JSON)
def install(call: Call) -> None:
    """Wire Dhee into each agent on this machine: hooks, the MCP server, instructions and skills."""
    hosts = _chosen(call) or [host for host in homes.HOSTS if homes.is_present(host)]
    _apply(call, hosts, remove=False, after="" if hosts else "No agent was found; `--harness HOST` wires one anyway")


@command("uninstall", "", _HARNESS, _DRY_RUN, JSON)
def uninstall(call: Call) -> None:
    """Take Dhee out of the agents' settings. The memory stays."""
    _apply(call, _chosen(call) or list(homes.HOSTS), remove=True, after=f"The memory stays in {call.memory.home.data}")


@command("harness status", "", _HARNESS, JSON)
def harness_status(call: Call) -> None:
    """Say what is really active in each agent."""
    from dhee.integrations.hosts import status
    from dhee.store import times

    found = [status.of_host(call.memory.home, call.memory.db, host) for host in _chosen(call) or homes.HOSTS]
    lines = []
    for host, state, problems, last in found:
        lines += [f"{host:12}{state}" + (f"; its hooks last ran {times.iso(last)}" if last else "")]
        lines += [f"{'':12}{problem}" for problem in problems]
    call.report({"hosts": [each._asdict() for each in found]}, "\n".join(lines))


@command("router enforce", "[on|off]", JSON)
def enforce(call: Call) -> None:
    """Have hooks turn heavy commands away towards `dhee exec`. It is off unless you turn it on."""
    from dhee.integrations.hooks.reactions import ENFORCING

    home, wanted = call.memory.home, next(iter(call.operands), None)
    if wanted not in (None, "on", "off"):
        raise UsageError(f"'{wanted}' is neither on nor off")
    if wanted == "on":
        host_files.replace(home.file(ENFORCING), b"")
    elif wanted == "off":
        with suppress(FileNotFoundError):
            os.unlink(home.file(ENFORCING))
    state = f"Enforcement is {'on' if os.path.exists(home.file(ENFORCING)) else 'off'}"
    if wanted and (hosts := list(record.read(home)["hosts"])):  # Its hook is registered only while it is on.
        _apply(call, hosts, remove=False, after=state)
    else:
        call.report({"enforce": state.endswith("on")}, state)


def _text(path: str) -> tuple[bytes, str]:
    with open(path, "rb") as file:
        data = file.read()
    text = decode(data)
    if text is None:
        raise Invalid(f"{path} is not text")
    return data, text


@command("slim", "FILE", _DRY_RUN, Flag("--undo", "put the body back"), JSON)
def slim(call: Call) -> None:
    """Leave only the always-on rules in an instruction file; Dhee serves the rest from a file that git tracks."""
    from dhee.integrations import git
    from dhee.integrations.cli.main import access
    from dhee.integrations.hosts import slimming
    from dhee.integrations.importers import documents

    file, undo, dry = os.path.realpath(call.operands[0]), "undo" in call.arguments, "dry-run" in call.arguments
    data, text = _text(file)
    checkout = git.checkout_at(os.path.dirname(file))
    if checkout is None or checkout.root is None:
        raise Invalid(f"{file} is in no git repository, so there is no project to serve its body in")
    body = slimming.body_path(checkout.root, file)
    shown = os.path.relpath(body, checkout.root)
    if undo != slimming.is_slim(text):
        raise Invalid(f"{file} has not been slimmed" if undo else f"{file} is slim already; its body is {shown}")
    if not undo and os.path.exists(body):
        raise Invalid(f"{body} exists; move it away first")
    if not undo and git.is_ignored(file, checkout.root):
        raise Invalid(f"git ignores {file}, and its body would be committed; it is left as it is")
    if not undo and git.is_ignored(body, checkout.root):
        call.warn(f"git ignores {shown}; add it with `git add -f`, or your teammates will lose the text")
    whole, whole_text = _text(body) if undo else (data, text)
    new = slimming.restored(whole_text, text, shown) if undo else slimming.slimmed(text, shown)
    before, after = count_tokens(text), count_tokens(new)
    if not undo and after >= before:
        raise Invalid(f"{file} would not get shorter ({before:,} tokens, and {after:,} after); it is left as it is")
    if not dry:
        if not undo:
            host_files.replace(body, data, 0o644)
        host_files.replace(file, whole if new == whole_text else new.encode())
        if undo:
            os.unlink(body)
            with suppress(OSError):
                os.removedirs(os.path.dirname(body))
        documents.refresh(access().memory(folder=checkout.root), checkout.root)
    advice = "" if undo else f"; the body {'would go' if dry else 'is'} in {shown}, which should be committed"
    summary = f"{call.operands[0]}: {before:,} tokens before, {after:,} after{advice}"
    call.report(
        {"file": file, "body": body, "before": before, "after": after, "dry_run": dry},
        f"{new}\n{summary}" if dry else summary,
    )
