"""What a tool does, by the names that hosts give theirs."""

import re


def is_shell(tool: str | None) -> bool:
    return bool(
        re.fullmatch(r"(?i)(?:ba|z)?sh|shell|terminal|exec\w*|run_?\w*commands?|(?:mcp_\w*)?dhee_bash", tool or "")
    )


def is_edit(tool: str | None) -> bool:
    return bool(re.search(r"(?i)edit|write|patch|replace|create", tool or "")) and not is_todo(tool)


def is_todo(tool: str | None) -> bool:
    """Whether it keeps the agent's to-do list or plan."""
    return bool(re.search(r"(?i)todo|^task(?:create|update)$|^update_plan$|^exit_?plan_?mode$", tool or ""))
