"""dhee exec and digest."""

import os
import shlex
import signal
import sys

from dhee.integrations.daemon import client
from dhee.router import routing, running
from dhee.router.spool import Spool
from dhee.shell.arguments import Flag
from dhee.shell.call import Call
from dhee.shell.command import JSON, command
from dhee.store.errors import UsageError

_BUDGET = Flag("--budget", "the most tokens that the digest may take (default 300)", "TOKENS")


def _route(call: Call, output: Spool, line: str, ending: running.Ending | None) -> None:
    mount = call.memory.home.mount_point()
    root = mount if mount and client.is_mounted(mount) else None
    routed = routing.route(call.memory, output, line, ending, call.arguments.number("budget"), root)
    call.report(routed, routed["digest"])


@command("exec", "-- COMMAND...", _BUDGET, Flag("--timeout", "end it after this long", "SECONDS"), JSON, parsing="stop")
def exec_(call: Call) -> int:
    """Run a command, and print a digest of its output with a pointer to all of it. Exits as the command did."""
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: received.append(number))
    with Spool() as output:
        ending = running.run(
            call.operands,
            output,
            timeout=call.arguments.number("timeout"),
            inherit_stdin=call.has_stdin,
            interrupted=lambda: next(iter(received), None),
        )
        _route(call, output, shlex.join(call.operands), ending)
    return ending.exit_code


@command(
    "digest",
    "< OUTPUT",
    Flag("--command", "the command that printed it", "TEXT"),
    Flag("--exit-code", "how that command ended", "N"),
    _BUDGET,
    JSON,
)
def digest(call: Call) -> None:
    """Keep the input behind a pointer, and print its digest."""
    if not call.has_stdin:
        raise UsageError("there is nothing to digest; pipe output in, or use `dhee exec -- COMMAND`")
    code = call.arguments.number("exit-code")
    with Spool() as output:
        while data := os.read(sys.stdin.fileno(), 1 << 20):
            output.write(data)
        _route(call, output, call.arguments.get("command") or "", None if code is None else running.Ending(code))
