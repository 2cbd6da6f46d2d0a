"""Aider. It has neither hooks nor MCP, so it reads its context from a file."""

from typing import TYPE_CHECKING

from dhee.integrations.hosts import Host
from dhee.store.settings import AIDER_FILES

if TYPE_CHECKING:
    from dhee.integrations.hosts.wiring import Wiring


class Aider(Host):
    name = "aider"
    home = ".aider.conf.yml"  # a file, not a folder
    has_hooks = False
    reads_context_files = True

    def skills_folder(self, project_root: str | None) -> None:
        return None

    def wire(self, wiring: "Wiring") -> None:
        name = f"{AIDER_FILES}/global.md"
        read = wiring.items(("read",), [wiring.store.file(name)], lambda path: str(path).endswith(f"/{name}"))
        wiring.settings(self.folder, "context file", read)
