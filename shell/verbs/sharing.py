"""broadcast."""

from dhee.memory.messages import messages
from dhee.shell.command import JSON, Call, command


@command("broadcast", "TEXT", JSON, parsing="prose")
def broadcast(call: Call) -> None:
    """Tell each other agent in this project something, once."""
    path = messages.broadcast(call.memory, text := call.text("TEXT")).path
    call.warn_of_masking(text)
    call.report({"path": path}, path)
