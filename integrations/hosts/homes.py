"""Where each host keeps its settings."""

import os

from dhee.memory import agents

HOSTS = agents.HOSTS


def _folder(default: str, variable: str = "") -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or f"~/{default}"))


def claude_code() -> str:
    return _folder(".claude", "CLAUDE_CONFIG_DIR")


def claude_state() -> str:
    return os.path.join(_folder("", "CLAUDE_CONFIG_DIR"), ".claude.json")


def codex() -> str:
    return _folder(".codex", "CODEX_HOME")


def hermes() -> str:
    return _folder(".hermes", "HERMES_HOME")


def gemini() -> str:
    return os.path.join(_folder("", "GEMINI_CLI_HOME"), ".gemini")


def gemini_policy() -> str:
    return os.path.join(gemini(), "policies", "dhee.toml")


def cursor() -> str:
    return _folder(".cursor")


def cline() -> str:
    return _folder(".cline")


def aider_config() -> str:
    return _folder(".aider.conf.yml")


def is_present(host: str) -> bool:
    import shutil

    marks = {
        "claude-code": ("claude", claude_code()),
        "codex": ("codex", codex()),
        "hermes": ("hermes", hermes()),
        "gemini": ("gemini", gemini()),
        "cursor": ("cursor", cursor()),
        "cline": ("cline", cline()),
        "aider": ("aider", aider_config()),
    }
    program, place = marks[host]
    return os.path.exists(place) or shutil.which(program) is not None


def skills(host: str, project_root: str | None = None) -> str | None:
    """The folder that the host reads skills from: of every project, or of one."""
    if host == "claude-code":
        return os.path.join(project_root, ".claude/skills") if project_root else os.path.join(claude_code(), "skills")
    if host == "hermes":
        return None if project_root else os.path.join(hermes(), "skills")
    return None if host == "aider" else os.path.join(project_root or _folder(""), ".agents/skills")
