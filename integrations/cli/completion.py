"""dhee completion. Each script asks Dhee for the words to offer, so it never goes out of date."""

import re
from collections.abc import Iterable

from dhee.integrations.cli.main import COMMANDS
from dhee.shell.command import HELP, Call, Command, Flag, command, load, verb_table
from dhee.store.errors import UsageError

# Where Dhee offers no word, each shell offers file names.
_SCRIPTS = {
    "bash": """_dhee() {
    mapfile -t COMPREPLY < <(dhee completion --words "${COMP_WORDS[*]:1:COMP_CWORD}" 2>/dev/null | cut -f1)
}
complete -o default -F _dhee dhee
""",
    "zsh": """#compdef dhee
_dhee() {
    local -a found
    found=(${(f)"$(dhee completion --words "${(j: :)words[2,CURRENT]}" 2>/dev/null)"})
    found=(${found/$'\\t'/:})
    if (( $#found )); then _describe dhee found; else _files; fi
}
if [[ $funcstack[1] == _dhee ]]; then _dhee; else compdef _dhee dhee; fi
""",
    "fish": """function __dhee
    set -l typed (commandline -opc)[2..] (commandline -ct | string collect -a)
    set -l found (dhee completion --words "$typed" 2>/dev/null)
    set -q found[1]; and printf '%s\\n' $found
end
complete -c dhee -f -n '__dhee >/dev/null' -a '(__dhee)'
""",
}


@command(
    "completion",
    "[bash|zsh|fish]",
    Flag("--words", "print what could end this line; for the scripts alone, and it may change", "LINE"),
)
def completion(call: Call) -> None:
    """Print the script that completes commands and flags in a shell.

    For bash, or zsh after compinit, put this in its rc file: source <(dhee completion bash)
    For fish, put this in config.fish: dhee completion fish | source
    """
    if (line := call.arguments.get("words")) is not None:
        *before, begun = re.split(" +", line.lstrip())
        for word, summary in _offers(before, begun).items():
            if word.startswith(begun):
                call.print(f"{word}\t{summary}")
    elif call.operands and call.operands[0] in _SCRIPTS:
        call.print(_SCRIPTS[call.operands[0]], end="")
    else:
        raise UsageError(f"name a shell: {', '.join(_SCRIPTS)}")


def _offers(before: list[str], begun: str) -> dict[str, str]:
    everything = COMMANDS | verb_table()
    before = before[1:] if before[:1] == ["help"] else before
    name = next((name for name in (" ".join(before[:2]), " ".join(before[:1])) if name in everything), None)
    if name:
        return {} if "--" in before else _arguments(load(name, everything), before[len(name.split()) :], begun)
    if begun.startswith("-"):
        return {"--help": HELP.help} | ({} if before else {"--version": "print the version"})
    offers = {}
    for whole in everything:
        words = whole.split()
        if words[: len(before)] == before and words[len(before)].startswith(begun):
            is_group = len(words) > len(before) + 1
            offers[words[len(before)]] = "..." if is_group else load(whole, everything).summary
    return offers


def _arguments(chosen: Command, typed: list[str], begun: str) -> dict[str, str]:
    """The flags of a command, or the values that its next flag or operand can take."""
    flags = {spelling: flag for flag in (*chosen.flags, HELP) for spelling in flag.names.split()}
    if begun.startswith("-"):
        return {spelling: flag.help for spelling, flag in flags.items()}
    values = [flags[word].value if word in flags else "" for word in typed]
    given = sum(not (word.startswith("-") or value) for word, value in zip(typed, ["", *values], strict=False))
    wanted = "".join(values[-1:]) or "".join(chosen.operands.split()[given : given + 1]).strip("[]")
    return dict.fromkeys(wanted.split("|") if "|" in wanted else _choices(chosen.name, wanted), "")


def _choices(name: str, wanted: str) -> Iterable[str]:
    from dhee.integrations.llm.table import PROVIDERS
    from dhee.memory import episodes
    from dhee.memory.core import places
    from dhee.memory.handoffs import handoff
    from dhee.memory.learnings import learnings

    scopes = [*learnings.SCOPES, *learnings.TEAM_SCOPES]
    known: dict[str, Iterable[str]] = {
        "HOST": episodes.HOSTS,
        "KIND": learnings.KINDS if name == "propose" else (),
        "PROVIDER": PROVIDERS,
        "SCOPE": scopes if name.startswith("learn") else ("project", "global", "team"),
        "STATE": places.STATES,
        "STATUS": handoff.STATUSES,
    }
    return known.get(wanted, ())
