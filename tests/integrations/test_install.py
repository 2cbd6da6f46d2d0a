"""Dhee as a new user gets it: outside the checkout, in an empty home."""

import os
import shutil
import subprocess
import sys

import pytest
from support import BIN, OUTER, ROOT

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def caches(tmp_path_factory):
    return {"UV_CACHE_DIR": OUTER.get("UV_CACHE_DIR") or str(tmp_path_factory.mktemp("uv")), "UV_LINK_MODE": "hardlink"}


def _with_uv(box, caches):
    (folder := box.home / "uv").mkdir()
    (folder / "uv").symlink_to(f"{BIN}/uv")
    return caches | {"PATH": f"{folder}{os.pathsep}{OUTER['PATH']}"}


def clone(box, name):
    """The work tree as it is, committed in a repository of its own."""
    listing = ["git", "-c", "safe.directory=*", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    target = box.home / name
    for file in filter(None, subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")):
        if os.path.lexists(ROOT / file):
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, target / file, follow_symlinks=False)
    box.setenv("GIT_DEFAULT_HASH", "sha1")  # uv reads no other.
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


def test_install_sh_in_a_clone_that_is_itself_the_mount_point(box, caches):
    box.require_fuse()
    source = clone(box, "dhee")
    earlier = box.home / ".local/bin/dhee"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("another program")
    box.allow_daemon()
    env = {"PYTHON": sys.executable} | _with_uv(box, caches)

    said = box.run("./install.sh", cwd=source, env=env, timeout=550).stdout

    assert "~/dhee-fs" in said
    assert "handoff/latest.md" in (box.home / "dhee-fs/README.md").read_text()
    box.run(earlier, "remember", "installed")
    assert (box.home / "dhee-fs/memories/installed.md").read_text() == "installed\n"
    assert [kept.read_text() for kept in earlier.parent.glob("dhee.replaced-*")] == ["another program"]
    assert box.run("git", "status", "--porcelain", cwd=source).stdout == ""


@pytest.fixture
def windows_clone(box):
    settings = ("-c", "core.autocrlf=true", "-c", "core.symlinks=false")
    box.run("git", "clone", "-q", *settings, clone(box, "source"), source := box.home / "windows")
    assert (source / "dhee/store").read_text() == "../store"
    return source


def test_the_scripts_keep_their_line_ends_in_a_clone_made_with_the_settings_of_windows(windows_clone):
    scripts = ("install.sh", "tests/run", ".ci/run")

    assert [name for name in scripts if b"\r" in (windows_clone / name).read_bytes()] == []


@pytest.mark.slow
def test_install_sh_with_pip_in_such_a_clone_passes_over_a_python_that_lacks_a_wheel(box, windows_clone):
    env = _with(box, python3=_on_musl(box), **{"python3.13": sys.executable})

    said = box.run("./install.sh", "--no-agents", cwd=windows_clone, env=env, timeout=550).stdout

    assert said.count("has no wheel of") == 1
    assert "/memories/installed.md" in box.run(box.home / ".local/bin/dhee", "remember", "installed").stdout
    assert box.run("git", "status", "--porcelain", cwd=windows_clone).stdout == ""


def _with(box, **pythons):
    """As on a Mac that has only these Pythons. So install.sh asks for no system package."""
    (folder := box.home / "programs").mkdir()
    absent = dict.fromkeys(("uv", "python3", *(f"python3.{minor}" for minor in range(11, 15))), "false")
    for name, command in (absent | pythons | {"uname": "echo Darwin; :"}).items():
        (folder / name).write_text(f'#!/bin/sh\n{command} "$@"\n')
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{OUTER['PATH']}"}


def _on_musl(box):
    """A Python that names itself otherwise, and for which pip finds only the wheels of Alpine."""
    alpine = f"--platform musllinux_1_2_x86_64 --target {box.home}/unused"
    (script := box.home / "musl.sh").write_text(f"""
if [ "$1" = -c ]; then echo another build; exit; fi
{sys.executable} "$@" || exit
mv "$4/bin/python" "$4/bin/real"
printf '#!/bin/sh\\n[ "$1" = -V ] || set -- "$@" {alpine}\\nexec %s "$@"\\n' "$4/bin/real" > "$4/bin/python"
chmod +x "$4/bin/python"
""")
    return f"sh {script}"


def test_install_sh_says_when_no_python_has_the_wheels(box):
    done = box.run("./install.sh", cwd=clone(box, "source"), env=_with(box, python3=_on_musl(box)), code=1, timeout=550)

    assert "has no wheel of" in done.stdout and "Alpine" in done.stderr
    assert not (box.home / ".local/share/dhee-venv").exists()


def test_install_sh_does_not_blame_python_when_pip_reaches_nothing(box):
    env = _with(box, python3=sys.executable) | {"PIP_NO_INDEX": "1"}

    refusal = box.run("./install.sh", cwd=clone(box, "source"), env=env, code=1).stderr

    assert "pip could not look up" in refusal and "Alpine" not in refusal


def test_install_sh_needs_a_recent_python(box):
    assert "3.11 or newer" in box.run(ROOT / "install.sh", env={"PYTHON": "false"}, code=1).stderr
