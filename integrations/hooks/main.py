"""dhee-hook HOST < EVENT.json. Whatever happens, it prints a reply and exits 0 before its deadline."""

import _thread
import gc
import os
import sys
import time

DEADLINE = 1.7  # seconds

_replied = _thread.allocate_lock()


def main() -> None:
    if sys.argv[1:2] in (["-h"], ["--help"]):
        _finish("usage: dhee-hook HOST < EVENT.json\n\nRun by an agent's host; `dhee install` sets that up.")
    started = time.monotonic()
    gc.disable()  # Most of a hook is importing, which leaves no garbage.
    _thread.start_new_thread(_enforce_deadline, ())
    reply = "{}"
    try:
        reply = _answer(" ".join(sys.argv[1:]), started)
    except BaseException as error:  # noqa: BLE001  (to a host, exit 2 means "block the call")
        _log(error)
    finally:
        _finish(reply)


def _answer(name: str, started: float) -> str:
    from dhee.store.errors import Invalid
    from dhee.store.settings import switched_on

    if switched_on("DHEE_DISABLED"):
        return "{}"
    import json

    from dhee.integrations import hosts
    from dhee.integrations.hooks import reactions

    if name not in hosts.NAMES or not (host := hosts.load(name)).has_hooks:
        raise Invalid(f"no hooks are known for '{name}'; run `dhee install` again")
    try:
        payload = json.loads(sys.stdin.buffer.read().decode(errors="replace").removeprefix("\ufeff"), strict=False)
    except ValueError:
        payload = None
    if not isinstance(payload, dict):
        raise Invalid(f"{name} sent a hook something that is no JSON object")
    event = host.read(payload)
    return json.dumps(host.reply(payload, reactions.react(host, event, started))) if event else "{}"


def _enforce_deadline() -> None:
    time.sleep(DEADLINE)
    try:
        _log(TimeoutError("it gave up at its deadline"))
    finally:
        _finish("{}")


def _log(error: BaseException) -> None:
    """Log one line for `dhee doctor`. There may be no time left to import the logging module."""
    from contextlib import suppress

    from dhee.store.settings import LOG, find_home

    with suppress(OSError), open(find_home().file(LOG), "a", encoding="utf-8", errors="replace") as log:
        what = " ".join(f"{' '.join(sys.argv[1:])}: {type(error).__name__}: {error}".split())[:500]
        log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} WARNING dhee-hook: {what}\n")


def _finish(reply: str) -> None:
    _replied.acquire()
    try:
        data = reply.encode() + b"\n"
        while data:
            data = data[os.write(1, data) :]
    finally:
        os._exit(0)
