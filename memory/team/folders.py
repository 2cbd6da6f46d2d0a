"""Which folder of the tree mirrors which checkout, and which a caller sees. Every search asks, so it is light."""

import os
from contextlib import suppress

from dhee.memory.core import Memory, places
from dhee.memory.team import files
from dhee.store import checkouts, projects
from dhee.store.checkouts import Mirrored
from dhee.store.errors import DheeError, Refused

_PATIENCE = 0.5  # seconds; whoever asks is only reading


def folder_of(memory: Memory, checkout: Mirrored) -> str:
    return places.context_folder(memory.project_name(checkout.project) or "", None if checkout.is_main else checkout.id)


def behind(memory: Memory, path: str) -> Mirrored | None:
    """The checkout that a path in a context folder belongs to."""
    if number := places.checkout_number(path):
        return checkouts.by_id(memory.db, number)
    project = projects.named(memory.db, places.project_name(path) or "")
    return checkouts.main(memory.db, project.id) if project else None


def require_linked(memory: Memory, path: str) -> Mirrored:
    checkout = behind(memory, path)
    if checkout is None or not files.stamp(checkout.root):
        raise Refused(path, "this checkout is not linked; run `dhee link` in it first")
    return checkout


def own(memory: Memory) -> Mirrored | None:
    """The caller's checkout, brought up to date, if it shares anything or once did."""
    checkout = memory.checkout
    if checkout is None or not checkout.shares:
        return None
    if checkout.root is None:
        known = behind(memory, places.project_folder(checkout.name))
    elif (known := checkouts.at(memory.db, checkout.root)) is None or not _is_callers(memory, known):
        known = None
        if files.stamp(checkout.root) and checkout.root != os.path.expanduser("~"):
            from dhee.memory.team import mirror

            with suppress(DheeError), memory.db.impatient(_PATIENCE):
                known = mirror.register(memory, checkout.root)
    return known and keep_up(memory, known)


def _is_callers(memory: Memory, known: Mirrored) -> bool:
    project = memory.project()
    return project is not None and project.id == known.project


def keep_up(memory: Memory, checkout: Mirrored) -> Mirrored:
    """A store that is busy or read-only shows what it had."""
    if files.stamp(checkout.root) != checkout.stamp and not memory.db.writing:
        from dhee.memory.team import mirror

        with suppress(DheeError), memory.db.impatient(_PATIENCE):
            mirror.refresh(memory, checkout)
    return checkout


def hidden(memory: Memory) -> list[str]:
    """What a search by this caller leaves out: other checkouts' entries, and the second copy of a learning."""
    mine = own(memory)
    project = memory.project() if memory.checkout else None
    others = [c for c in checkouts.every(memory.db) if not (mine and c.id == mine.id)]
    unseen = [folder_of(memory, c) for c in others if not c.is_main or (project and c.project == project.id)]
    return unseen + (_doubles(memory, mine) if mine else [])


def _doubles(memory: Memory, checkout: Mirrored) -> list[str]:
    """A shared learning stands for its entry until the team changes that. Then the entry stands for it."""
    found = []
    for learning in memory.documents.having("entry", places.LEARNING, checkout.project):
        entry = memory.documents.by_origin(origin(checkout, learning.attributes["entry"]), checkout.project)
        if entry and places.state_of(learning.path) == "promoted":
            is_same = entry.attributes.get("digest") == learning.attributes.get("shared")
            found.append(entry.path if is_same else places.root_of(learning.path))
    return found


def origin(checkout: Mirrored, entry: str = "") -> str:
    return f"entry:{checkout.id}:{entry}"
