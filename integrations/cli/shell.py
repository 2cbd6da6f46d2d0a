"""dhee shell."""

import re
import sys

from dhee.integrations.access import Access
from dhee.integrations.cli.callers import REPO
from dhee.integrations.cli.main import piped_input
from dhee.shell import arguments
from dhee.shell.command import JSON, Call, Flag, command
from dhee.shell.interpreter import Shell
from dhee.store.errors import UsageError

_FLAGS = (REPO, Flag("--agent-id", "who is acting", "NAME"), JSON)


@command("shell", "[COMMAND...]", *_FLAGS, parsing="stop")
def shell(call: Call) -> int:
    """Run a command line in the tree, with or without a mount; with none, start the REPL."""
    given = call.arguments
    if given.operands[1:] and (" " in given.operands[0] or given.operands[1:] == ["--json"]):
        rest = arguments.parse(_FLAGS, given.operands[1:])
        if rest.operands:
            raise UsageError(f"'{rest.operands[0]}' stands outside the quotes; put the whole command in one pair")
        call.arguments = given = arguments.Arguments(given.given + rest.given, given.operands[:1])
    access = Access("cli", repo=given.get("repo"), agent=given.get("agent-id"))
    session = Shell(access.memory, cwd=access.tree_folder())
    stdin = piped_input()
    try:
        if given.operands:
            line = given.operands[0] if len(given.operands) == 1 else " ".join(map(_word, given.operands))
        elif stdin:
            line, stdin = stdin().decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n"), None
        elif sys.stdin:
            from dhee.shell.repl import interact

            return interact(session, access.home.file("history"))
        else:
            return 0
        result = session.execute(line, stdin, is_terminal=call.is_terminal and "json" not in given)
    finally:
        access.close()
    if "json" in given:
        from dhee.integrations.api import shell_result

        call.report(shell_result(line, result).to_dict(), "")
    else:
        call.write(result.stdout)
        call.write_error(result.stderr)
    return result.exit_code


def _word(argument: str) -> str:
    """What the outer shell kept together stays together. A quoted glob or `|` is for this shell."""
    if re.fullmatch(r"[^\s'\"\\$`#(){}]+", argument):
        return argument
    return "'" + argument.replace("'", "'\\''") + "'"
