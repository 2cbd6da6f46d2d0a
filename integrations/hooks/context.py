"""The context that a hook gives at a start and for a prompt."""

import os
import threading
import time
from contextlib import suppress

from dhee.integrations.daemon.lock import holder
from dhee.integrations.hooks import background, events
from dhee.integrations.hooks.events import HostEvent
from dhee.integrations.hosts import Host, contents
from dhee.memory.artifacts import artifacts
from dhee.memory.core import Memory
from dhee.memory.text import capture
from dhee.router.context import compiler
from dhee.router.context.compiler import Compiled, Request
from dhee.store.errors import DheeError
from dhee.store.search.models import NoModels
from dhee.store.settings import switched_on

_MODELS_DEADLINE = 1.15  # seconds from the hook's start; after that, the search is by keyword only
_LONGEST_READ = 1 << 20  # bytes of an instruction file


def brief(memory: Memory, host: Host, event: HostEvent, started: float) -> str:
    starting = event.kind == events.START
    key = ":".join(filter(None, (host.name, event.session, event.sub_agent if host.briefs_sub_agents else "")))
    task = "" if starting else capture.without_private(event.text)  # The embedder may be a remote service.
    request = Request(
        task,
        start=starting,
        conversation=key,
        resumed=event.resumed,
        loaded=_loaded_by(host, memory),
        speaker=(host.name, event.session),
    )
    compiler.prepare(memory, request)
    if starting or (holder(memory.home) is None and not switched_on("DHEE_NO_DAEMON")):
        background.start_upkeep(host.name, event.folder)
    compiled = _compile_by(memory, request, started + _MODELS_DEADLINE)
    compiler.note_delivery(memory, request, compiled)
    return compiled.text


def _loaded_by(host: Host, memory: Memory) -> list[str]:
    """The artifacts that the host has already put in the model's context, and any copies of them."""
    root = memory.checkout and memory.checkout.root
    files = [os.path.join(host.folder, host.instruction_file)] if host.instruction_file else []
    if root:
        files += [os.path.join(root, name) for name in host.project_files]
    if root and host.fallback_file:
        main = os.path.join(root, host.project_files[0])
        if not os.path.exists(main) or f"@{host.fallback_file}".encode() in contents(main, _LONGEST_READ):
            files.append(os.path.join(root, host.fallback_file))
    folders = tuple(file for file in files if file.endswith("/"))
    read = ((file, contents(file, _LONGEST_READ)) for file in files if file not in folders)
    loaded = {file: data for file, data in read if len(data) <= host.longest_file}
    sizes = {len(data) for data in loaded.values()}
    found = []
    for document in artifacts.from_files(memory, [*loaded, *folders], root):
        source = artifacts.source_of(document)
        is_copy = document.size in sizes and memory.documents.read(document) in loaded.values()
        if source in loaded or source.startswith(folders) or is_copy:
            found.append(document.path)
    return found


def _compile_by(memory: Memory, request: Request, deadline: float) -> Compiled:
    """Fall back to keywords if the models are still loading at the deadline, or the daemon hangs."""
    done: list[Compiled] = []

    def compile_with_models() -> None:
        with suppress(DheeError):
            done.append(compiler.compile_context(memory.using(memory.models), request))

    if request.task:
        worker = threading.Thread(target=compile_with_models, daemon=True)
        worker.start()
        worker.join(max(0.0, deadline - time.monotonic()))
    return done[0] if done else compiler.compile_context(memory.using(NoModels()), request)
