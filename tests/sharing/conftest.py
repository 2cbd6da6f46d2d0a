import json

import pytest
from support import Sh

from dhee.integrations.access import Access


class Person:
    """Someone with a home, a store and a clone of their own."""

    def __init__(self, box, name, remote):
        self.box, self.name = box, name
        self.home = box.home / name
        self.home.mkdir()
        self.env = {"HOME": str(self.home)}
        self.repo = self.home / "app"
        self.run("git", "clone", "-q", remote, self.repo, cwd=self.home)
        self.bash(f"git config user.name {name}; git config pull.rebase false")
        self.data = self.home / ".local/share/dhee"
        self.sh = self.shell()

    def shell(self, door="cli", repo=None):
        access = Access(door, data_dir=self.data, repo=repo or self.repo)
        self.box._open.append(access.db.close)
        return Sh(access)

    def run(self, *argv, cwd=None, **options):
        return self.box.run(*argv, cwd=cwd or self.repo, env=self.env, **options)

    def bash(self, line, **options):
        return self.run("bash", "-ec", line, **options)

    def dhee(self, *words, cwd=None, **options):
        return self.box.dhee(*words, cwd=cwd or self.repo, env=self.env, **options)

    def json(self, *words, **options):
        return json.loads(self.dhee(*words, "--json", **options).stdout)

    def status(self):
        return self.bash("git status --porcelain").stdout

    def commit(self):
        self.bash("git add -A; git commit -q --allow-empty -m change")

    def push(self):
        self.commit()
        self.bash("git push -q origin HEAD")

    def pull(self):
        self.bash("git pull -q --no-edit")

    @property
    def log(self):
        return self.repo / ".dhee/context/entries.jsonl"


@pytest.fixture
def person(box):
    box.without_models()
    box.run("git", "clone", "-q", "--bare", box.repo("seed"), remote := box.home / "app.git")
    return lambda name: Person(box, name, remote)


@pytest.fixture
def alice(person):
    alice = person("alice")
    alice.dhee("link")
    alice.push()
    return alice


@pytest.fixture
def bob(person, alice):
    return person("bob")
