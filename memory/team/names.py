"""What the mirror of a checkout is called in the store."""

from dhee.memory.core import Memory, places
from dhee.store.checkouts import Mirrored


def folder_of(memory: Memory, checkout: Mirrored) -> str:
    return places.context_folder(memory.project_name(checkout.project) or "", None if checkout.is_main else checkout.id)


def origin(checkout: Mirrored, entry: str = "") -> str:
    return f"entry:{checkout.id}:{entry}"
