import shutil

import pexpect
import pytest
from support import MOUNT_REQUIRED

STARTS = {
    "bash": ("bash --norc", "source <(dhee completion bash)"),
    "zsh": ("zsh -f", "autoload compinit; compinit -u; source <(dhee completion zsh)"),
}
LINES = {
    "rememb": "remember",
    "team res": "team resolve",
    "recall x --und": "recall x --under",
    "install --harness cla": "install --harness claude-code",
    "feedback --json x go": "feedback --json x good",
    "key set anth": "key set anthropic",
    "--vers": "--version",
    "ingest NOT": "ingest NOTES.txt",
}


def require(shell):
    if shutil.which(shell) is None:
        (pytest.fail if MOUNT_REQUIRED else pytest.skip)(f"{shell} is not installed")


@pytest.mark.parametrize("shell", STARTS)
def test_tab_completes_commands_flags_and_files(box, shell):
    require(shell)
    (box.home / "NOTES.txt").touch()
    program, setup = STARTS[shell]
    with pexpect.spawn(
        program, env=box.env | {"TERM": "vt100"}, cwd=box.home, encoding="utf-8", timeout=60
    ) as terminal:
        terminal.sendline(f"set -o emacs; {setup}; echo re''ady")
        terminal.expect("ready")
        for typed, completed in LINES.items():
            terminal.sendline(f"dhee {typed}\t\x01printf '<%s>' ")  # Ctrl-A goes to the line's start.
            terminal.expect_exact("".join(f"<{word}>" for word in ["dhee", *completed.split()]))


def test_fish_completes_them_too(box):
    require("fish")
    (box.home / "NOTES.txt").touch()
    for typed, completed in (LINES | {"daemon ": "start", "ingest ~/NOT": "~/NOTES.txt"}).items():
        offered = box.run("fish", "-c", f"dhee completion fish | source; complete -C 'dhee {typed}'").stdout
        assert offered.split()[0] == completed.split()[-1]
