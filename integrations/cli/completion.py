"""dhee completion. Each script asks Dhee for the words, so none goes stale."""

import re

from dhee.integrations.cli.main import COMMANDS
from dhee.shell.arguments import Flag
from dhee.shell.call import Call
from dhee.shell.command import HELP, VERBS, command, load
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
    if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path (commandline -ct); end
end
complete -c dhee -f -a '(__dhee)'
""",
}


@command("completion", "[bash|zsh|fish]", Flag("--words", "print what could end this line; the scripts use it", "LINE"))
def completion(call: Call) -> None:
    """Print the script that completes commands and flags in a shell.

    For bash, or zsh after compinit, put this in its rc file: source <(dhee completion bash)
    For fish: dhee completion fish > ~/.config/fish/completions/dhee.fish
    """
    if (line := call.arguments.get("words")) is not None:
        *before, begun = re.split(" +", line.lstrip())
        call.print(
            "".join(f"{w}\t{text}\n" for w, text in _offers(before, begun).items() if w.startswith(begun)), end=""
        )
    elif call.operands and call.operands[0] in _SCRIPTS:
        call.print(_SCRIPTS[call.operands[0]], end="")
    else:
        raise UsageError(f"name a shell: {', '.join(_SCRIPTS)}")


def _offers(before: list[str], begun: str) -> dict[str, str]:
    everything = COMMANDS | VERBS
    before = before[1:] if before[:1] == ["help"] else before
    name = next((name for name in (" ".join(before[:2]), " ".join(before[:1])) if name in everything), None)
    if name == "completion" and not begun.startswith("-"):
        return dict.fromkeys(_SCRIPTS, "")
    if name:
        flags = (*load(name, everything).flags, HELP) if begun.startswith("-") and "--" not in before else ()
        return {spelling: flag.help for flag in flags for spelling in flag.names.split()}
    offers = {}
    for whole in everything:
        words = whole.split()
        if words[: len(before)] == before and words[len(before)].startswith(begun):
            is_group = len(words) > len(before) + 1
            offers[words[len(before)]] = "..." if is_group else load(whole, everything).summary
    return offers
