"""Keeping the hosts and the store in step between hooks."""

import os

from dhee.integrations.access import Access
from dhee.integrations.hosts import exports, homes, record
from dhee.integrations.importers import following, hermes_learnings
from dhee.memory.agents.conversations import ABANDONED_AFTER, close
from dhee.store import conversations


def tend(access: Access, host: str = "") -> None:
    """`host` is the one whose hook asked for this, if any did."""
    memory = access.memory()
    for conversation in conversations.unfinished(access.db, memory.clock() - ABANDONED_AFTER):
        close(access.memory(folder=conversation.folder, agent=conversation.host), conversation, hand_over=False)
    installed = record.read(access.home)
    if "codex" in installed["hosts"]:
        following.follow(memory, _codex_home(installed), installed["hosts"]["codex"])
    if installed["hosts"]:
        exports.refresh(memory)
    if host == "hermes":
        hermes_learnings.sync_memories(memory, homes.hermes())


def _codex_home(installed: record.Record) -> str:
    """The daemon may have been started without the CODEX_HOME that `dhee install` saw."""
    wired = [os.path.dirname(file) for file in installed["files"] if os.path.basename(file) == "config.toml"]
    return wired[-1] if wired else homes.codex()
