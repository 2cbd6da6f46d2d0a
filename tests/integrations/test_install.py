"""Dhee as a new user gets it: outside the checkout, in an empty home."""

import os
import shutil
import subprocess
import sys

import pytest
from support import OUTER, ROOT

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def caches(tmp_path_factory):
    return {"UV_CACHE_DIR": str(tmp_path_factory.mktemp("uv")), "UV_LINK_MODE": "hardlink"}


def clone(box, name):
    """The work tree as it is, committed in a repository of its own."""
    listing = ["git", "-c", "safe.directory=*", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    target = box.home / name
    for file in filter(None, subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")):
        if os.path.lexists(ROOT / file):
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, target / file, follow_symlinks=False)
    box.bash("git init -q && git add -A && git commit -qm copy", cwd=target)
    return target


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_without_pyfuse3_serves_every_other_door(box, caches, kind):
    source, venv = clone(box, "source"), box.home / "venv"
    if kind == "wheel":
        box.run("uv", "build", "--python", sys.executable, cwd=source, env=caches)  # by way of the sdist
    wanted = next(source.glob("dist/*.whl")) if kind == "wheel" else f"dhee @ git+file://{source}"
    box.run("uv", "venv", "--python", sys.executable, venv, env=caches)
    box.run("uv", "pip", "install", "--python", venv / "bin/python", wanted, env=caches, timeout=400)
    shutil.rmtree(source)
    box.allow_daemon()

    assert (
        "the doors agree" in box.run(venv / "bin/python", ROOT / "tests/doors.py", cwd=box.repo(), timeout=300).stdout
    )

    refusal = box.run(venv / "bin/dhee", "mount", code=1).stderr
    assert "pyfuse3 is not installed" in refusal and "pip install pyfuse3" in refusal
    assert not (box.home / "dhee").exists()


def test_install_sh_in_a_clone_that_is_itself_the_mount_point(box):
    box.require_fuse()
    source = clone(box, "dhee")
    earlier = box.home / ".local/bin/dhee"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("another program")
    box.allow_daemon()
    env = {"PATH": OUTER["PATH"], "PYTHON": sys.executable}

    said = box.run("./install.sh", cwd=source, env=env, timeout=550).stdout

    assert "~/dhee-fs" in said
    assert "handoff/latest.md" in (box.home / "dhee-fs/README.md").read_text()
    box.run(earlier, "remember", "installed")
    assert (box.home / "dhee-fs/memories/installed.md").read_text() == "installed\n"
    assert [kept.read_text() for kept in earlier.parent.glob("dhee.replaced-*")] == ["another program"]
    assert box.run("git", "status", "--porcelain", cwd=source).stdout == ""


def test_install_sh_needs_a_recent_python(box):
    assert "3.11 or newer" in box.run(ROOT / "install.sh", env={"PYTHON": "false"}, code=1).stderr
