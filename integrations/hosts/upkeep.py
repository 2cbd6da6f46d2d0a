"""Keeping the hosts and the store in step between hooks."""

from dhee.integrations.access import Access
from dhee.integrations.hosts import exports, record
from dhee.memory.agents.conversations import ABANDONED_AFTER, close
from dhee.store import conversations


def tend(access: Access, host: str = "") -> None:
    """`host` is the one whose hook asked for this, if any did."""
    memory = access.memory()
    for conversation in conversations.unfinished(access.db, memory.clock() - ABANDONED_AFTER):
        close(access.memory(folder=conversation.folder, agent=conversation.host), conversation, hand_over=False)
    if record.read(access.home)["hosts"]:
        exports.refresh(memory)
