"""What was acknowledged is kept."""

import errno
import os
import random
import signal
import subprocess
import sys
import time

import pytest
from support import MOUNT_REQUIRED, ROOT

from dhee.integrations.daemon import lock
from dhee.store import upkeep
from dhee.store.search import passages


@pytest.fixture(autouse=True)
def _no_embedding(box):
    box.without_models()


def start_writer(box, door, name, count):
    argv = [sys.executable, ROOT / "tests/writer.py", door, name, str(count)]
    return subprocess.Popen(argv, env=box.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def assert_kept(sh, names):
    stored = dict(line.split(":") for line in sh("cd /memories; grep -r ''").splitlines())
    assert [name for name in names if stored.get(f"{name}.md") != name.replace("-", " ")] == []
    assert upkeep.damage(sh.access.db) == []
    assert passages.keyword_fault(sh.access.db) is None


def test_eight_writers_through_mixed_doors_lose_nothing(box, sh, mount):
    doors = ["mount", "mount", "rename", "bash", "cli", "shell", "python", "mcp"]

    writers = [start_writer(box, door, f"{door}{number}", 200) for number, door in enumerate(doors)]
    outputs = [writer.communicate(timeout=280) for writer in writers]

    assert [errors for _, errors in outputs] == [""] * 8
    names = [name for acknowledged, _ in outputs for name in acknowledged.split()]
    assert len(names) == len(os.listdir(mount / "memories")) == 1600
    assert_kept(sh, names)


def test_fifty_kills_lose_nothing_that_was_acknowledged(box, sh, mount):
    chance = random.Random(3)
    names = []
    for round_ in range(25):
        writers = [start_writer(box, door, f"{door}{round_}", 10**6) for door in ("python", "mount", "rename")]
        names += [writer.stdout.readline().strip() for writer in writers]
        daemon = box.daemon_pid()
        victims = [daemon, chance.choice(writers).pid]
        for victim in chance.sample(victims, 2):
            time.sleep(chance.random() / 10)
            os.kill(victim, signal.SIGKILL)
        for writer in writers:
            writer.kill()
            with writer:
                names += writer.stdout.read().split()
        while lock.holder(box.place) == daemon:
            time.sleep(0.01)

        assert box.mount() == mount
        assert (mount / f"memories/{names[-1]}.md").exists()
    assert_kept(sh, names)


def test_a_write_by_the_cli_is_on_the_mount_when_the_cli_returns(box, mount):
    file = mount / "memories/shared.md"
    for number in range(200):
        assert number or not file.exists()
        box.dhee("shell", f"echo {number:03} > {file}")
        assert file.read_text() == f"{number:03}\n"


@pytest.fixture
def small_disk(box):
    box.data.mkdir(parents=True)
    if box.run("mount", "-t", "tmpfs", "-o", "size=4m,mode=700", "tmpfs", box.data, code=None).returncode:
        (pytest.fail if MOUNT_REQUIRED and os.geteuid() == 0 else pytest.skip)("cannot mount a small tmpfs")
    yield box.data
    box.dhee("daemon", "stop")
    box.run("umount", "-l", box.data)


def test_a_full_disk_gives_enospc_and_a_sound_store(box, small_disk, sh):
    mount = box.mount()
    sh("echo kept 0 > /memories/kept-0.md")
    with pytest.raises(OSError, match="No space"):
        (small_disk / "filler").write_bytes(bytes(8 << 20))

    with pytest.raises(OSError) as raised:
        (mount / "memories/kept-0.md").write_text("replaced " * 100_000)

    assert raised.value.errno == errno.ENOSPC
    assert "No space left" in box.dhee("remember", stdin="more " * 100_000, code=1).stderr
    assert "No space left" in (mount / "errors").read_text()
    assert (mount / "memories/kept-0.md").read_text() == "kept 0\n"
    (small_disk / "filler").unlink()
    (mount / "memories/kept-1.md").write_text("kept 1\n")
    assert_kept(sh, ["kept-0", "kept-1"])


def test_backup_and_restore_work_while_writers_run(box, sh, mount):
    writers = [start_writer(box, door, door, 10**6) for door in ("python", "mount")]
    try:
        before = [writer.stdout.readline().strip() for writer in writers]
        box.dhee("backup", "copy.db")
        sh("echo late 0 > /memories/late-0.md")
        assert (mount / "memories/late-0.md").exists()

        previous = box.json("restore", "copy.db")["previous"]

        assert not (mount / "memories/late-0.md").exists()
        assert [writer.poll() for writer in writers] == [None, None]
    finally:
        for writer in writers:
            writer.kill()
            writer.communicate()
    assert_kept(sh, before)
    box.dhee("restore", previous)
    assert_kept(sh, ["late-0"])


def test_a_bad_backup_changes_nothing(box, sh):
    sh("echo kept 0 > /memories/kept-0.md")
    box.dhee("backup", "good.db")
    data = (box.home / "good.db").read_bytes()
    (box.home / "cut.db").write_bytes(data[: len(data) // 2])
    (box.home / "text").write_text("my essay")

    for name in ("cut.db", "text", "missing"):
        assert name in box.dhee("restore", name, code=1).stderr
    assert "not a Dhee backup" in box.dhee("backup", "text", code=1).stderr

    assert (box.home / "text").read_text() == "my essay"
    assert_kept(sh, ["kept-0"])


def test_restore_replaces_a_ruined_database(box):
    box.dhee("remember", "kept")
    box.dhee("backup", "copy.db")
    (box.data / "dhee.db").write_text("ruined " * 1000)
    assert "dhee restore" in box.dhee("doctor", code=1).stdout

    box.dhee("restore", "copy.db")

    assert box.dhee("shell", "cat /memories/*").stdout == "kept\n"


def test_deliberate_writes_are_synced(sh):
    synced = []
    sh.access.db.after_commit = lambda: synced.append(sh.access.db.value("PRAGMA synchronous"))

    sh("remember x; propose y; promote y; echo z > /memories/z; rm /memories/z; checkpoint w")

    assert synced == [2] * 6  # FULL
