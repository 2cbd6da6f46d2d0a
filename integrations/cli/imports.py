"""dhee import HOST, dhee import dhee, and dhee hermes."""

import importlib
import os
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from dhee.integrations import hosts, progress
from dhee.integrations.cli.intake import DRY_RUN, embed, named, tally
from dhee.integrations.hosts import record
from dhee.integrations.hosts.hermes import Hermes
from dhee.memory.core import places
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store import conversations
from dhee.store.errors import Invalid
from dhee.store.text import plural

if TYPE_CHECKING:
    from dhee.integrations.importers.logs import LogSource, LogTotals

_RESULTS = ("added", "updated", "promoted", "archived", "unchanged", "folded", "forgotten", "skipped", "unreadable")


def _episodes(call: Call, host: str, sources: list["LogSource"]) -> list["LogTotals"]:
    from dhee.integrations.importers import logs

    outcomes = []
    with progress.bar("Importing", "conversations", len(sources)) as bar:
        for source in sources:
            outcomes.append(logs.store(call.memory, host, source, dry="dry-run" in call.arguments))
            bar.update()
    return outcomes


def _finish(call: Call, remarks: Sequence[str] = (), /, **groups: list["LogTotals"]) -> None:
    """Embed what is new, and report each group under its name, which is a plural."""
    dry = "dry-run" in call.arguments
    if not dry:
        call.memory.db.sync()
        embed(call)
    every = [outcome for outcomes in groups.values() for outcome in outcomes]
    faults = [outcome for outcome in every if outcome.result == "unreadable"]
    for fault in faults:
        call.fail(fault.detail if fault.source in fault.detail else f"{fault.source}: {fault.detail}")
    changed = [f"{o.result} {o.detail}" for o in every if o.detail and o.result not in ("unchanged", "unreadable")]
    lines = named(changed)
    data: dict[str, object] = {"errors": [{"source": o.source, "reason": o.detail} for o in faults], "dry_run": dry}
    for name, outcomes in groups.items():
        data[name] = counts = Counter(dict.fromkeys(_RESULTS, 0))
        counts.update(outcome.result for outcome in outcomes)
        total = plural(len(outcomes), name.removesuffix("s"))
        lines.append(f"{total}: {tally(counts)}" if outcomes else f"no {name} found")
    data["remarks"] = remarks
    lines += [*remarks, "(a dry run: nothing was stored)"] if dry else remarks
    call.report(data, "\n".join(lines))


def _define_import(name: str) -> None:
    """Define `dhee import NAME`, if that host has a log reader."""

    def run(call: Call) -> None:
        host = hosts.load(name)
        typed = call.operands[0] if call.operands else host.folder
        path = os.path.realpath(os.path.expanduser(typed))
        if not (os.path.isdir(path) or os.path.isfile(path)):
            raise Invalid(f"{typed}: no such file or folder; give a log, a folder of logs or the host's home")
        groups = {"conversations": _episodes(call, name, importlib.import_module(host.log_reader).sources(path))}
        if host.note_reader:
            notes = importlib.import_module(host.note_reader)
            groups["notes"] = notes.store(call.memory, path, dry="dry-run" in call.arguments)
        _finish(call, **groups)

    if (described := hosts.load(name)).log_reader:
        run.__doc__ = described.import_help
        command(f"import {name}", "[PATH]", DRY_RUN, JSON)(run)


for _name in hosts.NAMES:
    _define_import(_name)


@command("import dhee", "[PATH]", DRY_RUN, JSON)
def import_dhee(call: Call) -> None:
    """Import the original Dhee's memories, learnings, insights, reminders and handoffs. Its files stay as they are.

    PATH is its home folder, by default ~/.dhee. What was removed, rejected, edited or forgotten here stays so.
    """
    from dhee.integrations.importers.original import home

    typed = call.operands[0] if call.operands else home.DEFAULT
    path = os.path.realpath(os.path.expanduser(typed))
    if not os.path.isdir(path):
        raise Invalid(f"{typed}: no such folder; give the original Dhee's home, which holds history.db")
    with progress.bar("Importing", "records") as bar:
        groups, remarks = home.store(call.memory, path, dry="dry-run" in call.arguments, tick=bar.update)
    _finish(call, remarks, **groups)


@command("hermes sync", "", DRY_RUN, Flag("--promote", "promote the entries of MEMORY.md and USER.md"), JSON)
def hermes_sync(call: Call) -> None:
    """Bring in Hermes's memories, SOUL.md and own skills as candidates, and its sessions; give it the promoted skills.

    An entry that has left its file is archived. One that was rejected, removed or forgotten does not return.
    """
    from dhee.integrations.hosts import exports
    from dhee.integrations.importers import hermes, hermes_learnings, logs

    memory, home, dry = call.memory, os.path.realpath(Hermes().folder), "dry-run" in call.arguments
    if not os.path.isdir(home):
        raise Invalid(f"{home}: no such folder; set HERMES_HOME to Hermes's home")
    with logs.attempt(memory, dry=dry):
        learned = hermes_learnings.sync_memories(memory, home, promote="promote" in call.arguments)
        learned += hermes_learnings.sync_soul(memory, home)
        skills = hermes_learnings.sync_skills(memory, home)
    try:
        episodes = _episodes(call, Hermes.name, hermes.sources(home))
    except Invalid as error:
        episodes = [logs.LogTotals(home, "unreadable", str(error))]
    if not dry and record.read(memory.home)["hosts"]:
        for problem in exports.refresh(memory):
            if not any(problem.startswith(f"{skill.source} ") for skill in skills):  # That skill came from Hermes.
                call.warn(problem)
    _finish(call, learnings=learned, skills=skills, conversations=episodes)


@command("hermes status", "", JSON)
def hermes_status(call: Call) -> None:
    """Show what Hermes holds, and how much of it Dhee has."""
    from dhee.integrations.importers import hermes, hermes_learnings

    memory, home = call.memory, os.path.realpath(Hermes().folder)
    found, installed = os.path.isdir(home), Hermes.name in record.read(memory.home)["hosts"]
    sessions = hermes.sources(home)
    waiting = sum(conversations.log_state(memory.db, session.name) != session.state for session in sessions)
    states = Counter(places.state_of(learning.path) for learning in memory.documents.with_origins_from("hermes:"))
    imported = {state: states[state] for state in places.STATES}
    entries, skills = len(hermes_learnings.entries(home)), len(list(hermes_learnings.skills(home)))
    soul = bool(hermes_learnings.soul(home))
    rows = {
        "Home": home if found else f"{home} (not found)",
        "Provider": "installed" if installed else "not installed; run `dhee install`",
        "Memories": f"{entries:,} in MEMORY.md and USER.md",
        "SOUL.md": "edited" if soul else "stock or missing",
        "Skills": f"{skills:,} of its own",
        "Sessions": f"{len(sessions):,}, of which {waiting:,} to sync",
        "In Dhee": ", ".join(f"{count:,} {state}" for state, count in imported.items() if count) or "no learnings",
    }
    held = {"memories": entries, "soul": soul, "skills": skills, "sessions": len(sessions), "sessions_to_sync": waiting}
    call.report(
        {"home": home, "found": found, "installed": installed, **held, "learnings": imported},
        "\n".join(f"{name:9} {text}" for name, text in rows.items()),
    )
