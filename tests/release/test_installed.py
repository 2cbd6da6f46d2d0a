"""What a release's `dhee install` recorded can still be read and undone.

installed.json is the record that `install` below left in /home/ann. installed-files.json holds the files that the
record names, by their paths below that home. Those stay as they are, because the record keeps a hash of each.
"""

import json
import shutil
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "format-1"
# Only a backup can bring back the empty lists and the user's own server of our name.
ORIGINALS = {
    ".claude/settings.json": '{\r\n\t"model": "opus",\r\n\t"permissions": {"allow": []}\r\n}',
    ".cursor/mcp.json": '{"mcpServers": {"dhee": {"command": "my-own"}}}\n',
    "work/codex/config.toml": '# Café\nmodel = "o3"\n\n[mcp_servers.dhee]\ncommand = "my-own"\n',
}
SKILL = "---\nname: greet\ndescription: Greet someone\n---\n\nSay hello.\n"


def write(home, files):
    for name, text in files.items():
        (home / name).parent.mkdir(0o700, parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode())


def hosts_files(box):
    files = (file for file in box.home.rglob("*") if file.is_file() and not file.is_relative_to(box.data))
    return {str(file.relative_to(box.home)): file.read_bytes().decode() for file in files}


def install(box):
    write(box.home, ORIGINALS)
    box.dhee("shell", "mkdir /skills/greet; cat > /skills/greet/SKILL.md", stdin=SKILL)
    box.dhee("install", "--harness=claude-code,codex,cursor", env={"CODEX_HOME": str(box.home / "work/codex")})


def sample(box):
    return (FOLDER / "installed.json").read_text().replace("/home/ann", str(box.home))


def keys(value, path=()):
    yield (*path, type(value).__name__)
    for key, item in value.items() if isinstance(value, dict) else ():
        yield from keys(item, (*path, key))


@pytest.fixture(autouse=True)
def _like_ann(box):
    """She has moved no cache. No agent's program is on her PATH, so none is started."""
    for name in ("HF_HUB_CACHE", "XDG_CACHE_HOME"):
        box.setenv(name, None)
    programs = box.home.with_name("bin")
    programs.mkdir()
    for name in ("dhee", "git"):
        (programs / name).symlink_to(shutil.which(name))
    box.setenv("PATH", programs)


@pytest.fixture
def released(box):
    write(box.data, {"installed.json": sample(box)})
    write(box.home, json.loads((FOLDER / "installed-files.json").read_text()))


def test_the_wired_hosts_are_known(box, released):
    """They are incomplete, because their hooks name a program in Ann's home."""
    hosts = {host["host"]: host for host in box.json("harness", "status")["hosts"] if host["state"] != "not found"}

    assert {name: host["state"] for name, host in hosts.items()} == dict.fromkeys(
        ("claude-code", "codex", "cursor"), "incomplete"
    )
    assert str(box.home / "work/codex/hooks.json") in hosts["codex"]["problems"][0]


@pytest.mark.parametrize("installed_again", [False, True])
def test_uninstalling_leaves_the_users_files_as_they_were(box, released, installed_again):
    assert {".claude/skills/greet/SKILL.md", ".agents/skills/greet/SKILL.md"} < hosts_files(box).keys()
    if installed_again:
        box.dhee("install")

    box.dhee("uninstall")

    assert hosts_files(box) == ORIGINALS


def test_a_fresh_install_writes_every_key_of_the_sample(box):
    install(box)

    fresh = json.loads((box.data / "installed.json").read_text())
    assert sorted(set(keys(json.loads(sample(box)))) - set(keys(fresh))) == []
