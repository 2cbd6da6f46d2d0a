"""While another process holds the write lock, or after a very long turn, nothing hangs and nothing is lost."""

import json
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from agents import Agent
from support import MODEL_CACHE

from dhee.integrations.hooks import recorder
from dhee.memory.episodes import captured_events, episodes
from dhee.memory.episodes.episodes import Episode
from dhee.store import deferred, events
from dhee.store.events import Event

HOLDER = """
import sys, apsw
(connection := apsw.Connection(sys.argv[1])).execute("BEGIN IMMEDIATE")
print(flush=True)
sys.stdin.read()
"""


@contextmanager
def locked(box):
    """As after Ctrl-Z on an import."""
    argv, pipe = [sys.executable, "-c", HOLDER, box.data / "dhee.db"], subprocess.PIPE
    with subprocess.Popen(argv, stdin=pipe, stdout=pipe) as holder:
        holder.stdout.readline()
        holder.send_signal(signal.SIGSTOP)
        try:
            yield holder.pid
        finally:
            holder.kill()


@pytest.fixture
def app(box):
    box.without_models()
    app = box.repo()
    box.dhee("checkpoint", "The cart is half done", cwd=app)
    box.dhee("remember", "The quokka is in the barn", cwd=app)
    return app


def events_of(box, key="claude-code:one"):
    memory = box.shell().access.memory()
    return events.of_episode(memory.db, episodes.by_key(memory, key).id)


def test_hooks_give_context_and_their_events_are_stored_later_in_order(box, app):
    claude = Agent(box, app)
    with locked(box):
        assert "half done" in claude.send("SessionStart")["additionalContext"]
        assert "in the barn" in claude.ask("Where is the quokka?")
        claude.run("make one", "PASSWORD=Zq8Lm2Vx7Rt4")
        claude.run("make two")
        claude.stop("It is fed.")
        assert "Zq8" not in box.bash(f"cat {box.data}/deferred/*").stdout

    claude.wait_for_errands()

    assert [event.text for event in events_of(box)][1:] == ["make one", "make two", "It is fed."]
    assert "Last said: It is fed." in box.shell(repo=app)("cat /handoff/latest.md")
    assert not list((box.data / "deferred").iterdir())


def test_a_deferred_event_counts_once_though_its_file_outlived_the_commit(box, app, sh):
    db = sh.access.db
    deferred.put(
        db, captured_events.Captured("codex", "one", str(app), time.time(), Event("user", "Once"), captured_events.STOP)
    )
    [file] = (box.data / "deferred").iterdir()
    kept = file.read_bytes()
    (box.data / "deferred/0-cut-by-a-power-failure.json").touch()
    captured_events.take_all_deferred(db)
    file.write_bytes(kept)

    recorder.catch_up(sh.access)

    assert events_of(box, "codex:one") == [Event("user", "Once")] and deferred.names(db) == []


def test_reading_needs_no_lock(box, app):
    box.setenv("HF_HUB_CACHE", MODEL_CACHE)
    box.dhee("link", cwd=app)
    with (app / ".dhee/context/entries.jsonl").open("a") as log:
        log.write('{"id": "a", "content": "A teammate has just added this"}\n')
    with locked(box) as holder:
        for words in (["recall", "quokka"], ["context", "where is the quokka"], ["shell", "grep -r quokka /repo/"]):
            assert "in the barn" in box.dhee(*words, cwd=app, timeout=60).stdout
        assert box.json("status", timeout=60)["documents"]["note"] == 1
        assert f"locked by process {holder}" in box.dhee("doctor", code=None, timeout=60).stdout


def test_exec_prints_its_output_and_says_what_it_could_not_keep(box, app):
    with locked(box) as holder:
        short = box.dhee("exec", "--", "echo hi; exit 3", code=3, timeout=60)
        long = box.json("exec", "--", "seq", "9000", timeout=60)

    assert short.stdout.splitlines()[-1] == "hi"
    assert long["ptr"] is None and "9000" in long["digest"] and f"locked by process {holder}" in long["digest"]


def test_a_signal_ends_exec_once_its_command_has_ended(box, app):
    program = (
        "from dhee.router import outputs; outputs._PATIENCE = 600; from dhee.integrations.cli.main import main; main()"
    )
    argv = [sys.executable, "-c", program, "exec", "--", "true"]
    with locked(box), subprocess.Popen(argv, env=box.env, stderr=subprocess.PIPE) as process:
        assert b"waiting" in process.stderr.readline()
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM


def test_a_writer_says_what_it_waits_for_and_then_writes(box, app):
    with locked(box) as holder:
        writer = subprocess.Popen(["dhee", "remember", "Patience"], env=box.env, stderr=subprocess.PIPE, text=True)
        said = writer.stderr.readline()
    writer.communicate(timeout=60)

    assert f"waiting for the store, which is locked by process {holder} (python" in said and "suspended" in said
    assert box.shell()("cat /memories/patience.md") == "Patience\n"


def test_a_very_long_turn_is_handed_over_at_once_and_recorded_in_the_background(box, app, sh):
    claude = Agent(box, app)
    claude.ask("Port the whole shop")
    calls = [Event("tool", "src/first.py", "Edit"), *(Event("tool", f"make {n}", "bash", "ok", 0) for n in range(1500))]
    with sh.access.db.transaction():
        for call in [*calls, Event("tool", "make last", "bash", "", 2)]:
            captured_events.add(
                sh.access.db, captured_events.Captured("claude-code", "one", str(app), time.time(), call)
            )

    claude.stop("Half of it is ported.")

    handoff = sh("cat /projects/app/handoff/main/latest.md")
    assert all(text in handoff for text in ("whole shop", "src/first.py", "Half of it", "`make last` (exit 2)"))
    claude.wait_for_errands()
    assert events_of(box)[1:-2] == calls and sh("cat /projects/app/handoff/main/latest.md") == handoff
    assert "dhee-hook" not in box.log()


def test_a_stop_reads_no_earlier_event_and_gives_what_recording_all_would(box, app, sh, monkeypatch):
    turns = [[Event("user", f"Step {n} of it"), Event("tool", f"make {n % 3}", "bash", "ok", 0)] for n in range(6)]
    for turn in turns:
        for event in turn:
            captured = captured_events.Captured("codex", "one", str(app), 1.7e9, event, captured_events.STOP)
            captured_events.add(sh.access.db, captured)
        recorder.catch_up(sh.access)
        monkeypatch.setattr(events, "of_episode", None)
        monkeypatch.setattr(events, "outline", None)
    monkeypatch.undo()

    memory = box.shell(repo=app).access.memory()
    at_once = Episode([event for turn in turns for event in turn], source="one", agent="codex", at=1.7e9)
    both = episodes.by_key(memory, "codex:one"), episodes.record(memory, at_once, key="other").document
    sql = "SELECT text, form FROM passages WHERE document = ? ORDER BY 1"
    grown, whole = ((memory.text(episode), memory.db.rows(sql, (episode.id,))) for episode in both)
    assert grown == whole


def test_a_huge_prompt_keeps_its_end(box, app):
    claude = Agent(box, app)

    claude.ask("a line of a log\n" * 130_000 + "Please feed the quokka")
    claude.stop()
    claude.wait_for_errands()

    assert events_of(box)[0].text.endswith("Please feed the quokka") and "dhee-hook" not in box.log()
    assert len(box.shell(repo=app)("grep -rl 'feed the quokka' /episodes /handoff/").split()) == 2


def test_a_damaged_store_loses_no_turn_that_came_before_its_restore(box, app):
    box.dhee("backup", box.home / "copy.db")
    (box.data / "dhee.db").write_text("ruined " * 1000)
    claude = Agent(box, app)
    claude.ask("Feed the quokka")
    claude.stop()

    box.dhee("restore", box.home / "copy.db")

    assert "Feed the quokka" in json.dumps(Agent(box, app, "codex").start())
