"""sed: its flags and its files."""

import errno
import io
import itertools
import re
from collections.abc import Iterator

from dhee.memory.core import places
from dhee.shell.command import Call, Flag, command
from dhee.shell.files import sed_script
from dhee.shell.files.sed_machine import Machine
from dhee.shell.files.sed_script import Instruction
from dhee.store.errors import DheeError, Invalid, PathError

_CANNOT_EDIT = 4


@command(
    "sed",
    "SCRIPT [FILE...]",
    Flag("-n --silent --quiet", "print only what the script prints"),
    Flag("-e --expression", "a part of the script; may be repeated", "SCRIPT"),
    Flag("-f --file", "take the script from FILE", "FILE"),
    Flag("-E -r --regexp-extended", "patterns are extended regular expressions"),
    Flag("-i --in-place", "change the files; with SUFFIX, keep a copy of each", "[SUFFIX]"),
    Flag("-s --separate", "number each file's lines from 1"),
    Flag("-z --null-data", "lines end with NUL"),
    trouble=2,
)
def sed(call: Call) -> int:
    r"""Edit lines as they pass.

    Addresses: N, $, FIRST~STEP, /PATTERN/; ranges FROM,TO and FROM,+N; ! negates; { } groups.
    Commands: s/PATTERN/TEXT/gpiN (with & and \1), p d q Q = a i c y n N D P h H g G x z l : b t T.
    """
    arguments = call.arguments
    script, operands = _script(call)
    instructions = sed_script.parse(script, extended="regexp-extended" in arguments)
    quiet = "quiet" in arguments or script.startswith("#n\n")
    machine = Machine(instructions, quiet=quiet, newline=b"\0" if "null-data" in arguments else b"\n")
    if "in-place" in arguments and not operands:
        call.warn("-i needs a file")
        return _CANNOT_EDIT
    operands = operands or ["-"]
    apart = "in-place" in arguments or "separate" in arguments
    for group in [[typed] for typed in operands] if apart else [operands]:
        if "in-place" in arguments:
            _edit(call, machine, group[0])
        else:
            useful = _useful_lines(instructions) if quiet and len(group) == 1 else None
            machine.run(itertools.islice(_inputs(call, group), useful), call.write)
        if machine.exit_code is not None or call.status == _CANNOT_EDIT:
            break
    return call.status or machine.exit_code or 0


def _script(call: Call) -> tuple[str, list[str]]:
    """Return the script, and the operands that name files."""
    parts = [
        value if key == "expression" else call.read(value).decode(errors="surrogateescape").removesuffix("\n")
        for key, value in call.arguments.given
        if key in ("expression", "file")
    ]
    if parts:
        return "\n".join(parts), call.operands
    if not call.operands:
        raise Invalid("the script is missing; usage: sed SCRIPT [FILE...]")
    return call.operands[0], call.operands[1:]


def _useful_lines(instructions: list[Instruction]) -> int | None:
    """Return the last line that a script such as `10,20p` prints, so that the rest of a large file can be skipped."""
    addresses = [address for each in instructions for address in (each.first, each.last or each.first)]
    if any(each.letter != "p" or each.negated for each in instructions):
        return None
    numbers = [address.number for address in addresses if address and address.kind == "line"]
    return max(numbers) if numbers and len(numbers) == len(addresses) else None


def _lines(call: Call, data: bytes) -> Iterator[bytes]:
    if "null-data" in call.arguments:
        return (found[0] for found in re.finditer(rb"[^\0]*+\0|[^\0]+", data))
    return io.BytesIO(data)


def _inputs(call: Call, operands: list[str]) -> Iterator[bytes]:
    """Yield the lines of the files as one stream. A missing file is skipped, and any other error ends the stream."""
    for typed in operands:
        try:
            data = call.read(typed)
        except PathError as error:
            _fail(call, error)
            if call.status == _CANNOT_EDIT:
                return
        else:
            yield from _lines(call, data)


def _fail(call: Call, error: DheeError) -> None:
    call.fail(error)
    if error.errno not in (errno.ENOENT, errno.ENOTDIR):
        call.status = _CANNOT_EDIT


def _edit(call: Call, machine: Machine, typed: str) -> None:
    result = bytearray()

    def write(data: bytes) -> None:
        places.check_size(typed, len(result) + len(data))
        result.extend(data)

    try:
        path, entry = call.existing(typed)
        old = call.read(path)
        machine.run(_lines(call, old), write, new_output=True)
        if suffix := call.arguments.get("in-place"):
            call.editor.write(call.resolve(typed + suffix)[0], old, mode=entry.mode)
        if result != old:
            call.editor.write(path, bytes(result))
    except PathError as error:
        _fail(call, error)
