"""Runs a parsed sed script over lines."""

from collections.abc import Iterator, Sequence

from dhee.shell.call import Sink, encode
from dhee.shell.files.escapes import c_escape
from dhee.shell.files.patterns import Pattern, Span
from dhee.shell.files.sed_script import Address, Instruction, Substitution
from dhee.store.errors import Invalid

# A script can run away in what it does, holds or prints. Each limit is a free amount, and more for each byte of input
# that has been read. So a large file can be edited, and a runaway script is stopped while that is still quick.
FREE_STEPS = 1_500_000
_FREE_SPACE, _FREE_OUTPUT = 256 * 1024, 16 * 1024 * 1024
_GROWTH = 16  # steps or bytes for each byte of input
LARGEST_SPACE = 256 * 1024 * 1024

# A command is one step. Slower work counts as several, so that a step takes a few microseconds at most.
_STEPS_A_MATCH = 3
_SCANNED_A_STEP = 2048  # bytes that are searched or copied
_MATCHED_A_STEP = 32  # bytes inside a match, where re2 works out the groups, or bytes that y translates

_CLOSED = -1  # marks a range that began at a line number and has ended, so it cannot begin again


class Machine:
    def __init__(self, instructions: list[Instruction], *, quiet: bool, newline: bytes) -> None:
        self._instructions = instructions
        self._quiet = quiet
        self._newline = newline
        self._last_pattern: Pattern | None = None
        self._taken = self._printed = 0  # bytes
        self._steps = self._steps_in_loops = 0
        self._most_steps = FREE_STEPS
        self._jumped_at: int | None = None  # the step of the last jump backward, if no line has been read since
        self._owes_newline = False
        self.exit_code: int | None = None  # set by q and Q

    def run(self, lines: Iterator[bytes], write: Sink, *, new_output: bool = False) -> None:
        """Run the script over one stream of lines. Each line includes its newline, if it has one."""
        self._lines, self._write = lines, write
        self._owes_newline &= not new_output
        self._ahead: bytes | None = None
        self._number = 0
        self._space, self._hold = bytearray(), bytearray()
        self._is_ended = self._hold_is_ended = True  # whether a newline follows each when it is printed
        self._appended: list[bytes] = []
        # Maps the place of each instruction whose range is open to the range's last line, or to 0 if that is unknown.
        self._ranges = {place: 0 for place, each in enumerate(self._instructions) if each.first == Address("line", 0)}
        while self.exit_code is None and self._read():
            if self._cycle() and not self._quiet:
                self._print_space()
            self._flush()

    def _is_last(self) -> bool:
        if self._ahead is None:
            self._ahead = next(self._lines, b"")
        return not self._ahead

    def _read(self, *, append: bool = False) -> bool:
        line, self._ahead = self._ahead or next(self._lines, b""), None
        if not line:
            return False
        self._is_ended = line.endswith(self._newline)
        line = line.removesuffix(self._newline)
        self._taken += len(line) + 1
        self._most_steps += _GROWTH * (len(line) + 1)
        if append:
            self._extend(self._space, line)
        else:
            self._space, self._has_replaced = bytearray(line), False
        self._number += 1
        self._jumped_at = None
        return True

    def _emit(self, data: bytes | bytearray) -> None:
        self._printed += len(data)
        if self._jumped_at and self._printed > _FREE_OUTPUT + _GROWTH * self._taken:
            raise Invalid(f"a loop prints over the limit of {_FREE_OUTPUT >> 20} MiB and {_GROWTH} times the input")
        self._write(self._newline + data if self._owes_newline else bytes(data))
        self._owes_newline = False

    def _print_space(self) -> None:
        self._emit(self._space + self._newline if self._is_ended else self._space)
        self._owes_newline = not self._is_ended

    def _flush(self) -> None:
        for text in self._appended:
            self._emit(text)
        self._appended.clear()

    def _cycle(self) -> bool:
        """Run the script on one line. Returns whether the pattern space is to be printed afterwards."""
        place, instructions = 0, self._instructions
        while place < len(instructions):
            instruction = instructions[place]
            letter = instruction.letter
            self._spend(1)
            if self._applies(place, instruction) == instruction.negated:
                place = instruction.number if letter == "{" else place + 1
            elif letter in "btT":
                jumps = letter == "b" or self._has_replaced == (letter == "t")
                self._has_replaced &= letter == "b"
                place = self._jump(place, instruction.number) if jumps else place + 1
            elif letter == "D" and self._newline in self._space:
                del self._space[: self._space.index(self._newline) + 1]
                self._flush()
                place = self._jump(place, 0)
            elif letter in "cdD":
                if letter == "c" and self._ranges.get(place, _CLOSED) == _CLOSED:
                    self._emit(instruction.text)
                return False
            elif letter in "qQ":
                self._quit(instruction)
                return False
            elif letter in "nN" and self._is_last():
                return True
            else:
                self._execute(instruction)
                place += 1
        return True

    def _quit(self, instruction: Instruction) -> None:
        self.exit_code = instruction.number
        if instruction.letter == "Q":
            self._appended.clear()
            return
        if not self._quiet:
            self._print_space()
        self._emit(b"")

    def _jump(self, place: int, target: int) -> int:
        if target > place:
            return target
        if self._jumped_at:  # The loop has gone round without reading a line.
            self._steps_in_loops += self._steps - self._jumped_at
            # Otherwise an endless loop at the end of a large file could spend what all the lines before it had saved.
            self._most_steps = min(self._most_steps, self._steps + FREE_STEPS)
        self._jumped_at = self._steps
        return target

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps <= self._most_steps:
            return
        if self._steps_in_loops > FREE_STEPS // 2:
            cause = "a loop goes round too often; check that it ends"
        else:
            cause = "it does too much with each line; split it into several runs, or give it less text at a time"
        limit = f"{FREE_STEPS:,} steps and {_GROWTH} for each byte of input"
        raise Invalid(f"the script is over the limit of {limit}, at line {self._number:,}: {cause}")

    @property
    def _room(self) -> int:
        return min(LARGEST_SPACE, _FREE_SPACE + _GROWTH * self._taken)

    def _execute(self, instruction: Instruction) -> None:
        if instruction.letter in "gGhH":
            self._spend(len(self._hold if instruction.letter in "gG" else self._space) // _SCANNED_A_STEP)
        match instruction.letter:
            case "s" if instruction.substitution:
                self._substitute(instruction.substitution)
            case "P" if self._newline in self._space:
                self._emit(self._space[: self._space.index(self._newline) + 1])
            case "p" | "P":
                self._print_space()
            case "n" | "N":
                if instruction.letter == "n" and not self._quiet:
                    self._print_space()
                self._flush()
                self._read(append=instruction.letter == "N")
            case "a":
                self._appended.append(instruction.text)
            case "i":
                self._emit(instruction.text)
            case "=":
                self._emit(b"%d" % self._number + self._newline)
            case "l":
                self._spend(len(self._space))
                self._emit(_unambiguous(self._space))
            case "y" if instruction.table:
                self._spend(len(self._space) // _MATCHED_A_STEP)
                text = self._space.decode(errors="surrogateescape")
                self._space = bytearray(encode(text.translate(instruction.table)))
            case "g":
                self._space, self._is_ended = self._hold.copy(), self._hold_is_ended
            case "h":
                self._hold, self._hold_is_ended = self._space.copy(), self._is_ended
            case "G":
                self._extend(self._space, self._hold)
            case "H":
                self._extend(self._hold, self._space)
            case "x":
                self._space, self._hold = self._hold, self._space
                self._is_ended, self._hold_is_ended = self._hold_is_ended, self._is_ended
            case "z":
                self._space.clear()

    def _extend(self, space: bytearray, more: bytes | bytearray) -> None:
        _check_size(len(space) + len(more), self._room)
        space += self._newline + more

    def _applies(self, place: int, instruction: Instruction) -> bool:
        first, last, number = instruction.first, instruction.last, self._number
        if first is None or last is None:
            return first is None or self._matches(first)
        end = self._ranges.get(place)
        if end == _CLOSED:
            return False
        if end is None:
            if not (number >= first.number if first.kind == "line" else self._matches(first)):
                return False
            end = self._ranges[place] = _last_line(last, number)
            if last.kind == "pattern":
                return True
            if last.kind == "line" and end < number:  # The range ends before it begins, so it is one line long.
                self._close(place, first)
                return first.kind != "line" or first.number == number
        if number >= end if end else self._matches(last):
            self._close(place, first)
        return last.kind != "line" or number <= end

    def _close(self, place: int, first: Address) -> None:
        if first.kind == "line":
            self._ranges[place] = _CLOSED
        else:
            del self._ranges[place]

    def _matches(self, address: Address) -> bool:
        if address.kind == "line":
            return self._number == address.number
        if address.kind == "pattern":
            return next(self._search(address.pattern), None) is not None
        if address.kind == "step":
            return self._number >= address.number and (self._number - address.number) % address.step == 0
        return self._is_last()

    def _search(self, pattern: Pattern | None) -> Iterator[Sequence[Span]]:
        """Yield the matches in the pattern space, and count the steps that they take."""
        self._last_pattern = pattern or self._last_pattern
        if self._last_pattern is None:
            raise Invalid("an empty pattern stands for the last one used, and there is none")
        self._spend(len(self._space) // _SCANNED_A_STEP)
        for spans in self._last_pattern.matches(self._space):
            start, end = spans[0]
            self._spend(_STEPS_A_MATCH + (end - start) // _MATCHED_A_STEP)
            yield spans

    def _substitute(self, substitution: Substitution) -> None:
        space, result, copied = self._space, bytearray(), None
        for number, spans in enumerate(self._search(substitution.pattern), 1):
            if number >= substitution.occurrence:
                self._spend(len(substitution.replacement) // 4)  # Four of its parts take about a step.
                result += space[copied : spans[0][0]]
                _replace(result, substitution.replacement, space, spans, self._room)
                copied = spans[0][1]
                if not substitution.every:
                    break
        if copied is not None:
            self._space, self._has_replaced = result + space[copied:], True
            if substitution.prints:
                self._print_space()


def _last_line(last: Address, number: int) -> int:
    """Return the last line of a range that begins at line `number`, or 0 if it cannot be known yet."""
    if last.kind == "+":
        return number + last.number
    if last.kind == "~":
        return number + -number % (last.number or 1)
    return last.number if last.kind == "line" else 0


def _check_size(size: int, room: int) -> None:
    if size > room:
        limit = f"{_FREE_SPACE >> 10} KiB and {_GROWTH} times the input, or {LARGEST_SPACE >> 20} MiB"
        raise Invalid(f"a line has grown over the limit of {limit}")


def _replace(
    result: bytearray, replacement: list[bytes | int | str], space: bytearray, spans: Sequence[Span], room: int
) -> None:
    case = initial = ""
    for piece in replacement:
        if isinstance(piece, str):
            case, initial = (case, piece) if piece in "lu" else (piece, initial)
            continue
        if isinstance(piece, int):
            piece = bytes(space[slice(*spans[piece])]) if piece < len(spans) else b""
        piece = piece.upper() if case == "U" else piece.lower() if case == "L" else piece
        if initial and piece:
            piece, initial = (piece[:1].upper() if initial == "u" else piece[:1].lower()) + piece[1:], ""
        result += piece
        _check_size(len(result), room)


def _unambiguous(space: bytearray) -> bytearray:
    """Return the text as `l` prints it: with escapes, in lines of at most 70 characters."""
    result, column = bytearray(), 0
    for byte in space:
        shown = b"%c" % byte if 32 <= byte < 127 and byte != ord("\\") else c_escape(byte)
        if column + len(shown) > 69:
            result += b"\\\n"
            column = 0
            _check_size(len(result), LARGEST_SPACE)
        result += shown
        column += len(shown)
    return result + b"$\n"
