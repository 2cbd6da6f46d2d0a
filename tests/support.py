"""A throwaway user: a home, a store, repositories and a mount."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import constants

from dhee import ContextWorkspace, Dhee
from dhee.integrations.access import Access
from dhee.integrations.api import shell_result
from dhee.integrations.daemon import client, mount_checks
from dhee.shell.interpreter import Shell
from dhee.store.settings import LOG, find_home

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
MODEL_CACHE = constants.HF_HUB_CACHE
CONVERTED_MODELS = str(ROOT / ".pytest_cache" / "xdg")
# Only these reach a test. So no host's variable, key or real home does.
_PASSED = (
    "PATH",
    "TMPDIR",
    "HF_HUB_",
    "HF_ENDPOINT",
    "SSL_CERT",
    "REQUESTS_CA",
    "CURL_CA",
    "PIP_",
    "UV_",
    "NODE_EXTRA",
)
_PROXIES = ("http_proxy", "https_proxy", "no_proxy")
MOUNT_REQUIRED = bool(os.environ.get("DHEE_TEST_REQUIRE_MOUNT"))
# How many times their usual number of rounds the generated tests make.
SCALE = int(os.environ.get("DHEE_TEST_SCALE", "1"))
# As in DHEE_TEST_GIT_FORMATS=reftable,sha256: the formats of the repositories that tests make.
_GIT_DEFAULTS = {"files": "REF_FORMAT", "reftable": "REF_FORMAT", "sha1": "HASH", "sha256": "HASH"}
GIT_FORMATS = {
    f"GIT_DEFAULT_{_GIT_DEFAULTS[name]}": name
    for name in os.environ.get("DHEE_TEST_GIT_FORMATS", "").split(",")
    if name
}
OUTER = {name: value for name, value in os.environ.items() if name.startswith(_PASSED) or name.lower() in _PROXIES}


def git_lacks(*formats):
    """Why the git on the PATH cannot make repositories of these formats, or None if it can."""
    said = subprocess.check_output(["git", "--version"], text=True).split()[2]
    for name, (major, minor) in {"reftable": (2, 45), "sha256": (2, 29)}.items():
        if name in formats and tuple(map(int, said.split(".")[:2])) < (major, minor):
            return f"{name} needs git {major}.{minor} or newer, and this is {said}"
    return None


class Sh:
    """The shell in this process. Calling it gives stdout, and insists on exit 0."""

    def __init__(self, access):
        self.access = access
        self.shell = Shell(access.memory)

    def run(self, line):
        return shell_result(line, self.shell.execute(line))

    def __call__(self, line):
        result = self.run(line)
        assert result.ok, f"{line!r} exited {result.exit_code}: {result.stderr}"
        return result.stdout

    def path(self, line):
        """What a verb that prints a path printed."""
        return self(line).splitlines()[0]

    def at(self, moment, line):
        """Run a line as if the clock showed this time."""

        def memory():
            found = self.access.memory()
            found.clock = lambda: moment
            return found

        result = shell_result(line, Shell(memory).execute(line))
        assert result.ok, result.stderr
        return result.stdout

    def fails(self, line):
        result = self.run(line)
        assert not result.ok, f"{line!r} succeeded: {result.stdout}"
        return result.stderr


class Sandbox:
    """Use it as a context manager. No daemon starts unless a test mounts, or calls `allow_daemon`."""

    def __init__(self, folder):
        self.home = Path(folder).resolve() / "home"
        self.home.mkdir(exist_ok=True)
        self.data = self.home / ".local/share/dhee"
        self.config = self.home / ".config/dhee/config.toml"
        self.env = OUTER | {
            "HOME": str(self.home),
            "PATH": f"{BIN}{os.pathsep}{OUTER['PATH']}",
            "HF_HUB_CACHE": MODEL_CACHE,
            "XDG_CACHE_HOME": CONVERTED_MODELS,
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "DHEE_NO_DAEMON": "1",
            "DHEE_OFFLINE": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            **GIT_FORMATS,
            "GIT_AUTHOR_NAME": "Tester",
            "GIT_AUTHOR_EMAIL": "tester@example.com",
            "GIT_COMMITTER_NAME": "Tester",
            "GIT_COMMITTER_EMAIL": "tester@example.com",
        }
        self._patch = pytest.MonkeyPatch()
        self._open = []

    def __enter__(self):
        for name in set(os.environ) - set(self.env) - {"PYTEST_CURRENT_TEST"}:
            self._patch.delenv(name)
        for name, value in self.env.items():
            self._patch.setenv(name, value)
        self._patch.chdir(self.home)
        self.place = find_home()
        return self

    def __exit__(self, *_):
        try:
            client.stop(self.place)
            for folder in client.mounts():
                if folder.startswith(str(self.home.parent) + "/") and client.is_mounted(folder):
                    subprocess.run(["fusermount3", "-uz", folder], check=False, timeout=30)
            for close in self._open:
                close()
        finally:
            self._patch.undo()

    def setenv(self, name, value):
        """None unsets it."""
        if value is None:
            self.env.pop(name, None)
            self._patch.delenv(name, raising=False)
        else:
            self.env[name] = str(value)
            self._patch.setenv(name, str(value))
            if name == "HF_HUB_CACHE":  # The library read the variable when this process imported it.
                self._patch.setattr(constants, name, str(value))

    def allow_daemon(self):
        self.setenv("DHEE_NO_DAEMON", None)

    def without_models(self):
        self.setenv("HF_HUB_CACHE", self.home / "no-models")

    def configure(self, text):
        self.config.parent.mkdir(parents=True, exist_ok=True)
        self.config.write_text(text)

    def run(self, *argv, cwd=None, stdin="", code=0, env=None, timeout=120):
        """`code=None` accepts any exit code. Bytes in give bytes out."""
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=cwd or self.home,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=isinstance(stdin, str),
            timeout=timeout,
            check=False,
        )
        assert code in (None, done.returncode), f"{argv} exited {done.returncode}: {done.stdout}{done.stderr}"
        return done

    def dhee(self, *words, **options):
        done = self.run("dhee", *words, **options)
        assert "Traceback" not in str(done.stderr) and "unexpected error" not in str(done.stderr), done.stderr
        return done

    def json(self, *words, **options):
        end = words.index("--") if "--" in words else len(words)
        return json.loads(self.dhee(*words[:end], "--json", *words[end:], **options).stdout)

    def bash(self, line, **options):
        return self.run("bash", "-c", line, **options)

    def repo(self, name="app", remote=None):
        folder = self.home / name
        folder.mkdir(parents=True)
        self.bash("git init -q -b main && git commit -q --allow-empty -m first", cwd=folder)
        if remote:
            self.run("git", "remote", "add", "origin", remote, cwd=folder)
        return folder

    def shell(self, door="cli", repo=None, agent=None):
        access = Access(door, repo=repo, agent=agent)
        self._open.append(access.db.close)
        return Sh(access)

    def python(self, **options):
        door = Dhee(**options)
        self._open.append(door.close)
        return door

    def workspace(self, **options):
        door = ContextWorkspace(**options)
        self._open.append(door.close)
        return door

    def require_fuse(self):
        if missing := mount_checks.missing_piece():
            (pytest.fail if MOUNT_REQUIRED else pytest.skip)(f"cannot mount: {missing}")

    def mount(self):
        self.require_fuse()
        self.allow_daemon()
        return Path(self.json("mount")["mount"])

    def daemon_pid(self):
        return client.status(self.place)["pid"]

    def log(self):
        log = self.data / LOG
        return log.read_text() if log.exists() else ""
