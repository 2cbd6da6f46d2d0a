"""What a team tells every agent at its start."""

from collections.abc import Iterator

from dhee.memory.core import Memory, places
from dhee.memory.core.pieces import MOST_OFFERED, Need, Standing
from dhee.memory.learnings.feature import STANDING_KINDS


def policies(memory: Memory, need: Need) -> Iterator[Standing]:
    """At a start, the team's entries that hold for any task."""
    if need.is_start:
        entries = memory.documents.having("kind", places.ENTRY, need.scope.project, among=STANDING_KINDS)
        here = sorted((entry for entry in entries if need.scope.admits(entry.project, entry.path)), key=lambda d: -d.at)
        yield from (Standing(entry, 1.0) for entry in here[:MOST_OFFERED])
