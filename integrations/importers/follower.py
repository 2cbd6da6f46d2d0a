"""Following Codex's rollouts as they grow: Codex skips hooks until the user has trusted them."""

import glob
import os
import re
from contextlib import suppress

from dhee.integrations.importers import codex, logs
from dhee.memory.core import Memory
from dhee.memory.episodes.conversations import from_log, hand_over_from_log
from dhee.store import conversations
from dhee.store.errors import Invalid, PathError
from dhee.store.text import valid

HOST = "codex"
_RECENT_DAYS = 3
_SWEEP_EVERY = 3600  # seconds; a resumed conversation grows in the folder of the day on which it began


def follow(memory: Memory, home: str, since: float) -> None:
    """Take in the rollouts that have changed after `since`. With nothing new, no file is opened."""
    days = sorted(glob.glob(os.path.join(glob.escape(home), "sessions/*/*/*/")))
    sweep_key, sweep = f"swept:{valid(home)}", str(int(memory.clock() // _SWEEP_EVERY))
    swept = conversations.log_state(memory.db, sweep_key) == sweep
    files = [
        file
        for day in (days[-_RECENT_DAYS:] if swept else days)
        for file in glob.glob(glob.escape(day) + "*")
        if re.fullmatch(codex.ROLLOUT, os.path.basename(file)) and logs.modified(file) >= since
    ]
    for file in sorted(files, key=logs.modified, reverse=True):  # The newest gets the handoff.
        # The key is not that of `dhee import`, which writes no handoff.
        key, state = f"followed:{valid(file)}", logs.state_of(file)
        with suppress(Invalid, PathError, RecursionError):
            if conversations.log_state(memory.db, key) != state and _take(memory, file):
                with memory.db.transaction(durable=False):
                    conversations.set_log_state(memory.db, key, state)
    if days and not swept:
        with memory.db.transaction(durable=False):
            conversations.set_log_state(memory.db, sweep_key, sweep)


def _take(memory: Memory, file: str) -> bool:
    """Whether the rollout need not be read again until it changes."""
    head = codex.heading(file)
    if head is None:
        return True
    memory = logs.seen_from(memory, HOST, head.folder)
    hooked = conversations.find(memory.db, HOST, head.session)
    if (memory.checkout and not memory.checkout.captures) or (
        hooked and conversations.last_captured(memory.db, hooked)
    ):
        return False
    log = codex.read(file)
    if log is None or (hooked and not log.finished):  # Within a turn, a hook may be about to bring the same event.
        return True
    if from_log(memory, HOST, log.session, log.at, log.events) == "skipped":
        return False
    if log.finished and not hooked:
        hand_over_from_log(memory, HOST, log.session, log.folder, log.at, log.finished)
    return True
