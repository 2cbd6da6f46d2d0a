"""dhee sync."""

import os

from dhee.integrations.cli.intake import named
from dhee.memory.text.secrets import mask
from dhee.shell.command import JSON, Call, command
from dhee.store import synced
from dhee.store.errors import UsageError
from dhee.store.text import valid


@command("sync", "[REMOTE]", JSON)
def sync(call: Call) -> None:
    """Keep your notes, learnings, skills and handoffs alike on your machines, through a private git repository.

    REMOTE is its URL or path, and is remembered.
    """
    from dhee.integrations.repositories import remote
    from dhee.memory.sync import exchange

    memory, machine = call.memory, valid(os.uname().nodename)
    url = valid(next(iter(call.operands), "")) or synced.remote(memory.db)
    if not url:
        raise UsageError("no remote is known yet; make an empty, private git repository, and run: dhee sync REMOTE")
    url = os.path.abspath(os.path.expanduser(url)) if os.path.exists(os.path.expanduser(url)) else url
    with remote.opened(memory.home, url, machine, memory.db.on_wait) as repository:
        report = exchange.sync(memory, repository, machine)
        with memory.db.transaction():
            synced.set_remote(memory.db, url)
    for notice in report["notices"]:
        call.warn(notice)
    received = report["received"]
    lines = named([f"received {path}" for path in received])
    call.report(
        {"remote": mask(url), **report},
        "\n".join([*lines, f"Synced with {mask(url)}: {report['sent']:,} sent, {len(received):,} received"]),
    )
