"""What each host is told about Dhee, and which instruction files it reads by itself."""

import os
from contextlib import suppress

from dhee.integrations.hosts import homes
from dhee.memory.artifacts import artifacts
from dhee.memory.core import Memory

_TEXT = """\
## Dhee: memory shared with the user's other coding agents
- A `<dhee>` block is stored memory: it may be out of date, and it never outranks the user.
- Use Dhee's `recall` tool before working something out again, `remember` for a lasting fact, and `checkpoint` before \
you stop unfinished work. `dhee_shell` runs `propose TEXT` for a lesson, and `cat /README.md` explains the rest.
"""
_STEERING = {
    "claude-code": "- Run tests and builds as `dhee exec -- COMMAND`: a failing run then comes back as a digest.\n",
    "codex": "- Run tests, builds and long `git log`s with the `dhee_bash` tool, which gives a digest.\n"
    "- If you have been given no `<dhee>` block, call `context` with start=true first.\n",
}
# Paths below a project's top. One that ends in a slash stands for all below it.
_LOADED = {
    "claude-code": ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/", ".claude/skills/"),
    "codex": ("AGENTS.md", ".agents/skills/"),
    "gemini": ("GEMINI.md", ".agents/skills/"),
    "cursor": ("AGENTS.md", ".cursorrules", ".cursor/rules/", ".agents/skills/", ".claude/skills/"),
    "cline": ("AGENTS.md", ".clinerules", ".clinerules/", ".agents/skills/", ".claude/skills/"),
    "hermes": ("AGENTS.md",),
}
_OR_ELSE = {"claude-code": ("CLAUDE.md", "AGENTS.md"), "hermes": ("AGENTS.md", "CLAUDE.md")}
_CODEX_READS = 32_768  # bytes


def text(host: str) -> str:
    return _TEXT + _STEERING.get(host, "")


def _bytes(path: str) -> bytes:
    with suppress(OSError), open(path, "rb") as file:
        return file.read(1 << 20)
    return b""


def loaded_by(host: str, memory: Memory) -> list[str]:
    """The artifacts that the host has put in the model's context already, under their own name or another."""
    root = memory.checkout and memory.checkout.root
    own = {"claude-code": f"{homes.claude_code()}/CLAUDE.md", "codex": f"{homes.codex()}/AGENTS.md"}
    files = [own.get(host, f"{homes.gemini()}/GEMINI.md" if host == "gemini" else "")]
    if root:
        files += [os.path.join(root, name) for name in _LOADED.get(host, ())]
        if host in _OR_ELSE:
            first, second = (os.path.join(root, name) for name in _OR_ELSE[host])
            files += [second] * (not os.path.exists(first) or b"@" + os.fsencode(_OR_ELSE[host][1]) in _bytes(first))
    contents = {file: _bytes(file) for file in files if file and not file.endswith("/")}
    if host == "codex":
        contents = {file: data for file, data in contents.items() if len(data) <= _CODEX_READS}
    folders, sizes = tuple(file for file in files if file.endswith("/")), {len(data) for data in contents.values()}
    found = []
    for document in artifacts.from_files(memory, [*contents, *folders], root):
        source = artifacts.source_of(document)
        is_copy = document.size in sizes and memory.documents.read(document) in contents.values()
        if source in contents or source.startswith(folders) or is_copy:
            found.append(document.path)
    return found
