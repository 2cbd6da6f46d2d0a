"""Taking a snapshot, which is only a name for the newest revision."""

import errno

from dhee.memory.core import Memory, places
from dhee.memory.text.names import first_free
from dhee.store import paths, times
from dhee.store.documents import revisions
from dhee.store.errors import PathError, UsageError


def take(memory: Memory, name: str | None, shown_in: str) -> str:
    """Gives its name, which by default is the time. `shown_in` is the folder where the tree will hold it."""
    db, now = memory.db, memory.clock()
    with db.transaction():
        if name is None:
            name = first_free(times.iso(now).replace(":", ""), lambda taken: bool(revisions.snapshot(db, taken)))
        if not name.strip() or "/" in name or name.startswith("."):
            raise UsageError(f"'{name}' cannot name a snapshot; leave out slashes and a leading dot")
        places.check_path(path := paths.join(places.SNAPSHOT_LINKS, name))
        if revisions.snapshot(db, name):
            raise PathError(errno.EEXIST, path, "there is a snapshot of this name; pick another, or `rm` it")
        revisions.add_snapshot(db, name, now, paths.join(shown_in, name))
    return name
