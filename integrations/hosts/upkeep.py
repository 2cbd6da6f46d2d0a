"""Keeping the hosts and the store in step between hooks."""

from dhee.integrations.access import Access
from dhee.integrations.hooks import recorder
from dhee.integrations.hosts import exports, homes, record
from dhee.integrations.importers import follower, hermes_learnings
from dhee.memory.episodes.conversations import ABANDONED_AFTER, close
from dhee.store import conversations


def tend(access: Access, host: str = "") -> None:
    """`host` is the one whose hook asked for this, if any did."""
    memory = access.memory()
    recorder.catch_up(access)
    for conversation in conversations.unfinished(access.db, memory.clock() - ABANDONED_AFTER):
        close(access.memory(folder=conversation.folder, agent=conversation.host), conversation)
    installed = record.read(access.home)
    for folder, wired in installed["hosts"].get("codex", {}).items():
        follower.follow(memory, folder, wired["since"])
    if installed["hosts"]:
        exports.refresh(memory)
    if host == "hermes":
        hermes_learnings.sync_memories(memory, homes.hermes())
