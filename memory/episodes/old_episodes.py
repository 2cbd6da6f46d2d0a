"""Erasing the episodes whose time is up, and giving their space back."""

from contextlib import suppress

from dhee.memory.core import Document, Memory, places
from dhee.memory.learnings import learnings, lineage
from dhee.memory.sleep.state import Sleep
from dhee.store import upkeep, usage
from dhee.store.documents import changes, erasure, revisions
from dhee.store.errors import StoreError
from dhee.store.times import DAY

# The daemon first only removes an episode, and erases it this much later. A clock that is wrong for a few days would
# otherwise cost every episode, with nobody looking.
_GRACE = 7 * DAY


def prune(sleep: Sleep) -> None:
    memory, days = sleep.memory, sleep.memory.settings.keep_episodes_days
    before, reason = memory.clock() - days * DAY, f"older than {days} days, and no learning rests on it"
    erased = 0
    for episode in memory.documents.older(places.EPISODE, before) if days else ():
        if not _is_due(memory, episode, before):
            continue
        with memory.change("prune", reason, durable=False) as writer:
            if memory.documents.by_id(episode.id) != episode:
                continue
            if _may_erase(sleep, episode):
                erasure.delete(memory.db, episode)
                changes.log(memory.db, episode.path)
                erased += 1
            elif episode.live:
                writer.remove(episode)
            if episode.live:
                sleep.note("pruned", episode, reason)
    if erased and not sleep.report["dry_run"]:
        with memory.db.transaction():
            erasure.drop_orphans(memory.db)
        with suppress(StoreError):  # On a full disk the free pages are still used again.
            upkeep.shrink(memory.db)


def _is_due(memory: Memory, episode: Document, before: float) -> bool:
    """An episode's age counts from when it was stored, so an import of old ones loses none."""
    use = usage.of_document(memory.db, episode.id)
    stored = [revision.step.at for revision in revisions.of_document(memory.db, episode.id) if revision.document.live]
    if use.pinned or max([use.last, *stored]) >= before:
        return False
    resting = memory.documents.linked(episode.id, learnings.DERIVED_FROM, outward=False)
    return not any(
        d.live and places.state_of(lineage.heir(memory, d).path) in ("candidate", "promoted") for d in resting
    )


def _may_erase(sleep: Sleep, episode: Document) -> bool:
    memory = sleep.memory
    if revisions.is_in_a_snapshot(memory.db, episode.id):
        return False
    last_change = revisions.of_document(memory.db, episode.id)[-1].step.at
    return not sleep.unattended or (not episode.live and last_change < memory.clock() - _GRACE)
