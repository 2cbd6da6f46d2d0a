"""What a command line says about its output, before any is read."""

import re

from dhee.router.digests.output import Output

_GIT = r"git(?: -[Cc] \S+| --no-pager)* "
_RUNNERS = r"sudo|time|env|command|xargs|npx|(?:uv|poetry|pnpm|bundle) (?:run|exec)|timeout \S+|python[\d.]* -m"
_PREFIX = rf"(?:\w+=\S* |(?:{_RUNNERS}) )*+(?:\S*/)?"
_SHOWING = rf"(?:cat|bat|sed|awk|head|tail|nl|less|more|diff|jq|man|dhee|gh pr diff|{_GIT}(?:diff|show|blame))(?: |$)"
_HEAVY = (
    r"(?:pytest|unittest|tox|jest|vitest|rspec|phpunit|(?:go|cargo|dotnet|mvn|gradlew?|make) (?:test|check|build)"
    rf"|(?:npm|pnpm|yarn|bun) (?:run )?(?:test|build)|{_GIT}log(?!.* (?:-n ?|--max-count=|-)\d)"
    r"|grep -\w*[rR]\w*|find|tree)(?: |$)"
)


def _simple_commands(line: str) -> list[str]:
    unquoted = re.sub(r"'[^']*'|\"(?:[^\"\\]|\\.)*\"", "Q", line[:20_000])
    return [" ".join(part.split()) for part in re.split(r"[|;&\n(){}`]+|\b(?:do|then|else)\b|-exec\b", unquoted)]


def shows_text(line: str) -> bool:
    """Whether the agent asked to see this very text. A digest of a file that it means to edit would mislead it."""
    wrapped = re.search(
        r"# dhee:bypass|\b(?:(?:ba|z)?sh -\w*c|exec|ssh) .*\b(?:cat|sed -n|head|tail|diff) ", line[:2000]
    )
    return bool(wrapped) or any(re.match(_PREFIX + _SHOWING, command) for command in _simple_commands(line))


def is_text_to_read(start: bytes) -> bool:
    """Whether output that begins like this is source code or a diff, whichever command printed it."""
    from dhee.router.digests.classes import source

    output = Output(lambda: [start], len(start))
    return start.startswith((b"diff ", b"--- ")) or source.language_of(output) is not None


def is_heavy(line: str) -> bool:
    """Whether a command line tends to print a lot, with no pipe or redirection to keep that from the model."""
    commands = _simple_commands(line)
    diverted = re.search(r"(?<!\|)\|(?!\|)|(?<![2&])> ?[^&\s]|<<| --(?:version|help)\b", line) or shows_text(line)
    return not diverted and any(re.match(_PREFIX + _HEAVY, command) for command in commands)


def redirection(line: str, *, sandboxed: bool) -> str:
    """Tell an agent how to route a heavy command. In a sandbox, only the MCP tool can reach the store."""
    import shlex

    plain = re.fullmatch(r"[\w@%+:,./ -][\w@%+=:,./ -]*", line) and "=" not in line.partition(" ")[0]
    how = "with the dhee_bash tool, or as" if sandboxed else "as"
    return (
        f"This prints a lot. Run it {how}: dhee exec -- {line if plain else shlex.quote(line)}\n"
        "That gives its exit code, the lines that matter and a pointer to the rest. "
        "To see all of it anyway, end the command with: # dhee:bypass"
    )
