"""broadcast."""

from dhee.memory.agents import sharing
from dhee.shell.call import Call
from dhee.shell.command import JSON, command


@command("broadcast", "TEXT", JSON, parsing="prose")
def broadcast(call: Call) -> None:
    """Tell each other agent in this project something, once."""
    path = sharing.broadcast(call.memory, text := call.text("TEXT")).path
    call.warn_of_masking(text)
    call.report({"path": path}, path)
