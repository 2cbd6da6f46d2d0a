"""What Dhee must leave as it was: the agent's commands, the user's rules and repository, and other mounts."""

import json
import os
import signal
import tomllib

import pytest
from support import Sandbox

LONG = "".join(f"step {number} of the build is ready\n" for number in range(900))


def hook(box, folder, event, **fields):
    payload = {"session_id": "one", "cwd": str(folder), "hook_event_name": event, **fields}
    return json.loads(box.run("dhee-hook", "claude-code", stdin=json.dumps(payload), cwd=folder).stdout)


@pytest.mark.parametrize(
    "line", ["git diff > p.patch && git apply -R --check p.patch", "seq 100000 | grep -c 7", "git push"]
)
def test_a_command_is_neither_rewritten_nor_approved(box, line):
    rules = box.home / ".claude/settings.json"
    rules.parent.mkdir()
    rules.write_text('{"permissions": {"deny": ["Bash(git push:*)"]}}')
    box.dhee("install", "--harness", "claude-code")
    box.dhee("router", "enforce", "on")

    assert hook(box, box.repo(), "PreToolUse", tool_name="Bash", tool_input={"command": line}) == {}

    permissions = json.loads(rules.read_text())["permissions"]
    assert permissions["deny"] == ["Bash(git push:*)"] and not any(
        "bash" in rule.lower() for rule in permissions["allow"]
    )


def test_only_the_end_of_a_command_line_is_digested(box):
    app = box.repo()
    box.bash("seq 9000 > f; git add f; git commit -qm f; seq 2 3 30000 > f", cwd=app)
    box.dhee("exec", "--", "git diff > p.patch && git apply -R --check p.patch", cwd=app)
    assert box.dhee("exec", "--", "seq 100000 | grep -c 7").stdout.split()[-1] == "40951"


def test_a_whole_session_in_a_subfolder_leaves_the_repository_clean(box):
    app = box.repo()
    (deep := app / "src/a/b").mkdir(parents=True)
    box.bash("echo 'Be brief.' > CLAUDE.md; git add .; git commit -qm rules", cwd=app)
    box.dhee("install", "--harness", "claude-code")
    box.dhee("promote", box.dhee("propose", "--kind", "skill", "Ship it", cwd=deep).stdout.strip(), cwd=deep)
    hook(box, deep, "SessionStart", source="startup")
    hook(box, deep, "UserPromptSubmit", prompt="Fix the build")
    assert hook(
        box, deep, "PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response={"stdout": LONG}
    )
    hook(box, deep, "Stop", last_assistant_message="Fixed.")
    box.bash(f"for lock in {box.data}/errands/*; do flock $lock true; done; dhee sleep", cwd=deep)

    assert "Fix the build" in box.dhee("shell", "cat /handoff/latest.md", cwd=app).stdout
    assert box.run("git", "status", "--porcelain", cwd=app).stdout == ""


def test_codexs_config_with_an_entry_of_our_name_survives_two_installs(box):
    original = '# mine\nmodel = "m"\n\n[mcp_servers.dhee]\ncommand = "old"  # by hand\n\n[features]\nx = true\n'
    (config := box.home / "elsewhere/config.toml").parent.mkdir()
    config.write_text(original)
    box.setenv("CODEX_HOME", config.parent)

    box.dhee("install", "--harness", "codex")
    once = config.read_text()
    box.dhee("install", "--harness", "codex")

    parsed = tomllib.loads(once)
    assert parsed["features"] == {"x": True} and parsed["mcp_servers"]["dhee"]["command"].endswith("dhee-mcp")
    assert config.read_text() == once and not (box.home / ".codex").exists()
    box.dhee("uninstall")
    assert config.read_text() == original


def test_clearing_a_dead_mount_leaves_another_mount_working(box, mount, tmp_path_factory):
    box.dhee("remember", "mine")
    with Sandbox(tmp_path_factory.mktemp("other")) as other:
        other.mount()
        os.kill(other.daemon_pid(), signal.SIGKILL)
        other.bash("while dhee daemon status; do sleep 0.1; done")
        assert "Dhee" in other.bash(f"timeout 20 cat {other.mount()}/README.md").stdout
    assert box.bash(f"timeout 20 cat {mount}/memories/mine.md").stdout == "mine\n"
