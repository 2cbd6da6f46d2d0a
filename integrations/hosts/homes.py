"""Where each host keeps its settings."""

import os
from collections.abc import Mapping

from dhee.memory import episodes

HOSTS = episodes.HOSTS
_MOVED_BY = {
    "claude-code": "CLAUDE_CONFIG_DIR",
    "codex": "CODEX_HOME",
    "hermes": "HERMES_HOME",
    "gemini": "GEMINI_CLI_HOME",
}

Variables = Mapping[str, str]


def _folder(default: str, chosen: str | None = None) -> str:
    return os.path.abspath(os.path.expanduser(chosen or f"~/{default}"))


def claude_code(variables: Variables = os.environ) -> str:
    return _folder(".claude", variables.get("CLAUDE_CONFIG_DIR"))


def claude_state(variables: Variables = os.environ) -> str:
    return os.path.join(_folder("", variables.get("CLAUDE_CONFIG_DIR")), ".claude.json")


def codex(variables: Variables = os.environ) -> str:
    return _folder(".codex", variables.get("CODEX_HOME"))


def hermes(variables: Variables = os.environ) -> str:
    return _folder(".hermes", variables.get("HERMES_HOME"))


def gemini(variables: Variables = os.environ) -> str:
    return os.path.join(_folder("", variables.get("GEMINI_CLI_HOME")), ".gemini")


def gemini_policy(variables: Variables = os.environ) -> str:
    return os.path.join(gemini(variables), "policies", "dhee.toml")


def cursor() -> str:
    return _folder(".cursor")


def cline() -> str:
    return _folder(".cline")


def aider_config() -> str:
    return _folder(".aider.conf.yml")


def moving(host: str) -> dict[str, str]:
    """The variable that has moved this host's home, if it is set."""
    name = _MOVED_BY.get(host, "")
    return {name: _folder("", os.environ[name])} if os.environ.get(name) else {}


def of(host: str, variables: Variables = os.environ) -> str:
    movable = {"claude-code": claude_code, "codex": codex, "hermes": hermes, "gemini": gemini}
    return (
        movable[host](variables)
        if host in movable
        else {"cursor": cursor, "cline": cline, "aider": aider_config}[host]()
    )


def is_present(host: str, variables: Variables = os.environ) -> bool:
    import shutil

    return os.path.exists(of(host, variables)) or shutil.which(host.removesuffix("-code")) is not None


def skills(host: str, variables: Variables, project_root: str | None = None) -> str | None:
    """The folder that the host reads skills from: of every project, or of one."""
    if host == "claude-code":
        return os.path.join(f"{project_root}/.claude" if project_root else claude_code(variables), "skills")
    if host == "hermes":
        return None if project_root else os.path.join(hermes(variables), "skills")
    return None if host == "aider" else os.path.join(project_root or _folder(""), ".agents/skills")
