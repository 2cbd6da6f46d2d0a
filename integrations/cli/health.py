"""dhee status and doctor."""

import os

from dhee.integrations.cli import service
from dhee.integrations.daemon import client, mount_checks
from dhee.memory.core import projects, registry
from dhee.memory.gate import review
from dhee.shell.command import JSON, Call, Flag, command
from dhee.store.search import vectors
from dhee.store.settings import Home
from dhee.store.text import plural
from dhee.store.version import VERSION


@command("status", "", JSON)
def status(call: Call) -> None:
    """Say what is stored, what waits, and whether the mount and the daemon are up."""
    memory = call.memory
    stored = memory.documents.counts()
    counted = [kind for kind in registry.kinds().values() if kind.plural]
    counts = {kind.name: stored.get(kind.name, 0) for kind in counted}
    daemon = client.status(memory.home)
    mount, hung = daemon and daemon["mount"], service.hung_process(memory.home, daemon)
    size = sum(os.path.getsize(file) for end in ("", "-wal") if os.path.exists(file := memory.db.path + end))
    project = projects.name_for(memory.db, memory.checkout) if memory.checkout else None
    waiting = review.count(memory)
    backlog = vectors.backlog(memory.db, memory.settings.vector_space)
    data = {
        "version": VERSION,
        "database": memory.db.path,
        "bytes": size,
        "project": project,
        "documents": counts,
        "to_review": waiting,
        "to_embed": backlog,
        "gate": memory.settings.gate,
        "mount": mount,
        "daemon": daemon,
        "hung": hung,
    }
    lines = {
        "store": f"{memory.db.path} ({size / 1e6:.1f} MB)",
        "project": project or "none here",
        "holds": ", ".join(plural(counts[kind.name], kind.name, kind.plural) for kind in counted),
        "gate": f"{memory.settings.gate}; {waiting:,} to review",
        "search": f"{plural(backlog, 'passage')} not embedded yet" if backlog else "up to date",
        "mount": mount or _without_mount(memory.home, hung),
        "daemon": service.describe(daemon, hung),
    }
    call.report(data, "\n".join([f"Dhee {VERSION}", *(f"{name:8} {text}" for name, text in lines.items())]))


def _without_mount(home: Home, hung: int | None) -> str:
    folder = home.mount_point()
    if not (folder and client.is_mounted(folder)):
        return "not mounted"
    if hung:  # Touching the mount would hang as well.
        return f"{folder} hangs with the daemon"
    return f"{folder} is dead; `dhee mount` mounts it again" if mount_checks.is_dead(folder) else "not mounted"


@command("doctor", "", Flag("--fix", "mend what can be mended without losing anything"), JSON)
def doctor(call: Call) -> int:
    """Check the settings, database, indexes, models, mount and daemon. Exits 1 if a problem remains."""
    from dhee.integrations import doctor

    findings = doctor.examine(call.memory, fix="fix" in call.arguments)
    sound = all(finding.state != "problem" for finding in findings)
    lines = [f"{finding.state:8}{finding.check:10}{finding.detail}" for finding in findings]
    call.report({"ok": sound, "checks": [finding._asdict() for finding in findings]}, "\n".join(lines))
    return 0 if sound else 1
