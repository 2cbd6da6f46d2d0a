"""Which folder of the tree mirrors which checkout, and which a caller sees. Every search asks, so it is light."""

import os
from collections.abc import Iterable
from contextlib import suppress

from dhee.memory.core import Document, Memory, View, places
from dhee.memory.learnings.feature import LearningAttributes
from dhee.memory.team import files
from dhee.memory.team.feature import EntryAttributes
from dhee.memory.team.names import folder_of, origin
from dhee.store import checkouts, projects
from dhee.store.checkouts import Mirrored
from dhee.store.errors import DheeError, Refused

_PATIENCE = 0.5  # seconds; whoever asks is only reading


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
    """Bring the mirror up to date if the log has changed. A store that is busy or read-only shows what it had."""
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
    """A shared learning is also an entry. The entry is hidden while the two are equal, and the learning after that."""
    found = []
    for learning in memory.documents.having("entry", places.LEARNING, checkout.project):
        own = LearningAttributes.of(learning)
        entry = memory.documents.by_origin(origin(checkout, own.entry or ""), checkout.project)
        if entry and places.state_of(learning.path) == "promoted":
            found.append(
                entry.path if EntryAttributes.of(entry).digest == own.shared else places.root_of(learning.path)
            )
    return found


def other_checkout(view: View) -> int | None:
    """The number of the caller's work tree, if that is not the project's first, and so has entries of its own."""
    mine = None if view.snapshot else own(view.memory)
    return mine.id if mine and not mine.is_main else None


def entries_of(documents: Iterable[Document]) -> list[str]:
    """The ids of the entries that these documents mirror, or were shared as."""
    return list(dict.fromkeys(filter(None, (EntryAttributes.of(document).entry for document in documents))))


def still_in_git(memory: Memory, forgotten: Iterable[Document]) -> list[str]:
    return [
        f"the team's log and its git history still hold entry {entry}; `dhee team delete {entry}` withdraws it, "
        "and only rewriting that history erases it"
        for entry in entries_of(forgotten)
    ]
