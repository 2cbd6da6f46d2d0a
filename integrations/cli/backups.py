"""dhee backup and restore."""

import os

from dhee.integrations.access import in_mount
from dhee.shell.call import Call
from dhee.shell.command import JSON, command
from dhee.store import times, upkeep
from dhee.store.errors import Invalid


@command("backup", "FILE", JSON)
def backup(call: Call) -> None:
    """Write a consistent copy of the whole store, while others go on writing."""
    target = os.path.abspath(call.operands[0])
    if in_mount(call.memory.home.mount_point(), os.path.realpath(os.path.dirname(target))):
        raise Invalid(f"{target} is inside the store that it would back up; choose a place outside the mount")
    upkeep.back_up(call.memory.db, target)
    call.report({"backup": target, "bytes": os.path.getsize(target)}, f"Backed up to {target}")


@command("restore", "FILE", JSON)
def restore(call: Call) -> None:
    """Replace the store's content with a backup's. What it held is kept beside it as another backup."""
    from dhee.memory.text.names import first_free

    memory, source = call.memory, os.path.abspath(call.operands[0])
    stem = memory.home.file(upkeep.KEPT_BY_RESTORE + times.iso(memory.clock()).replace(":", ""))
    kept = first_free(stem, lambda name: os.path.exists(f"{name}.db")) + ".db"
    upkeep.restore(memory.db, source, kept)
    call.report({"restored": source, "previous": kept}, f"Restored {source}; what was there is kept as {kept}")
