"""The context that a hook gives at a start and for a prompt."""

import threading
import time
from contextlib import suppress

from dhee.integrations.daemon.lock import holder
from dhee.integrations.hooks import background, events
from dhee.integrations.hooks.events import HostEvent
from dhee.integrations.hosts import instructions
from dhee.memory.core import Memory
from dhee.memory.text import capture
from dhee.router.context import compiler
from dhee.router.context.compiler import Compiled, Request
from dhee.store.errors import DheeError
from dhee.store.search.models import NoModels
from dhee.store.settings import switched_on

_FOR_THE_MODELS = 1.15  # seconds from the hook's start; after that, keywords must do


def brief(memory: Memory, host: str, event: HostEvent, started: float) -> str:
    starting = event.kind == events.START
    key = ":".join(filter(None, (host, event.session, event.sub_agent if host == "claude-code" else "")))
    loaded = instructions.loaded_by(host, memory)
    task = "" if starting else capture.without_private(event.text)  # An embedder may be another's service.
    request = Request(task, start=starting, conversation=key, resumed=event.resumed, loaded=loaded)
    if starting or (holder(memory.home) is None and not switched_on("DHEE_NO_DAEMON")):
        background.start(host, event.folder)
    compiled = _within(memory, request, started + _FOR_THE_MODELS)
    compiler.note_delivery(memory, request, compiled)
    if starting and host == "cursor":  # It has no file of instructions outside a project.
        return f"{instructions.text(host)}\n{compiled.text}"
    return compiled.text


def _within(memory: Memory, request: Request, deadline: float) -> Compiled:
    """Models that are still loading, or a daemon that hangs, must not cost the agent its context."""
    done: list[Compiled] = []

    def compile_with_models() -> None:
        with suppress(DheeError):
            done.append(compiler.compile_context(memory.using(memory.models), request))

    if request.task:
        worker = threading.Thread(target=compile_with_models, daemon=True)
        worker.start()
        worker.join(max(0.0, deadline - time.monotonic()))
    return done[0] if done else compiler.compile_context(memory.using(NoModels()), request)
