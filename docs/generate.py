"""Writes docs/cli.md from the commands' own definitions. usage: python docs/generate.py"""

from pathlib import Path

from dhee.integrations.cli.main import COMMANDS
from dhee.shell.command import load, verb_table

PAGE = Path(__file__).with_name("cli.md")
_HEAD = """\
# The CLI

<!-- Written by docs/generate.py. -->

`dhee COMMAND --help` prints each of these. Exit 1 is a failure and 2 a usage error, with one line that names the cause.
With `--json`, which is left out of the flags below, a command that reports prints its result as JSON.
[`dhee completion`](#dhee-completion) sets up bash, zsh and fish, and `dhee --version` prints the version.
"""


def render() -> str:
    parts = [_HEAD]
    for heading, table in (("Verbs, here and in [the shell](shell.md)", verb_table()), ("Commands", COMMANDS)):
        parts.append(f"## {heading}\n")
        for command in (load(name, table) for name in table):
            usage = command._replace(flags=[flag for flag in command.flags if flag.key != "json"]).usage("dhee ")
            parts.append(f"### dhee {command.name}\n\n```text\n{usage.removeprefix('usage: ')}```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")
