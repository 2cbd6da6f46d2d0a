import time

import pytest

from dhee.integrations.importers.episodes import episode_from
from dhee.memory.episodes import captured_events, episodes
from dhee.store.events import Event


def test_undo_goes_one_step_further_back_each_time(sh):
    sh("cd /memories; echo one > f; echo two > f; echo three >> f")

    assert sh("undo f > /dev/null; cat f") == "two\n"
    assert sh("undo f > /dev/null; cat f") == "one\n"
    assert sh("undo f; ls") == "removed /memories/f\n"
    assert "nothing to undo" in sh.fails("undo f")
    assert sh("cat /history/memories/f/003-*") == "two\nthree\n"


def test_undo_brings_back_a_removed_folder_and_only_what_went_with_it(sh):
    sh("cd /memories; mkdir -p a/b; echo quokka > a/b/kept; echo 2 > a/early; rm a/early; rm -r a")
    assert sh("recall quokka") == ""

    sh("undo a")

    assert sh("find a") == "a\na/b\na/b/kept\n"
    assert sh("recall quokka").startswith("/memories/a/b/kept")


def test_undo_takes_back_a_move_and_a_promotion(sh):
    sh("echo x > /memories/a; mv /memories/a /memories/b; undo /memories/b")
    sh("propose lesson; promote lesson; undo lesson")

    assert sh("ls /memories /learnings/*/*").split() == ["/learnings/candidates/lesson.md", "/memories:", "a"]


def test_undo_since_a_time(sh):
    sh("cd /memories; echo old > a; echo old > b")
    then = time.time()
    sh("echo new > a; echo newer > a; rm b; echo new > c")

    sh(f"undo . --since {then}")

    assert sh("grep -r ''") == "a:old\nb:old\n"
    assert "not a time" in sh.fails("undo . --since teatime")


def test_history_says_who_changed_what_through_which_door(box, sh):
    box.shell("mcp", agent="codex")("echo x > /memories/f")
    sh("rm /memories/f")

    changes = sh.run("history /memories/f").data["history"]

    assert [(c["action"], c["door"]) for c in changes] == [("write", "mcp"), ("rm", "cli")]
    assert changes[0]["agent"] == "codex"
    assert sh("history") == sh("history /memories/f")


def test_a_snapshot_is_the_tree_as_it_was_and_copies_nothing(sh):
    sh("cd /memories; echo old > changed; echo same > same; echo x > removed")
    blobs = sh.access.db.value("SELECT count(*) FROM blobs")

    assert sh("snapshot before") == "/snapshots/before\n"

    assert sh.access.db.value("SELECT count(*) FROM blobs") == blobs
    sh("echo new > changed; rm removed; echo y > added")
    assert sh.run("diff -rq /snapshots/before/memories /memories").stdout.splitlines() == [
        "Only in /memories: added",
        "Files /snapshots/before/memories/changed and /memories/changed differ",
        "Only in /snapshots/before/memories: removed",
    ]
    assert "read-only" in sh.fails("echo x > /snapshots/before/memories/same")
    assert "there is a snapshot" in sh.fails("snapshot before")


def test_forget_leaves_no_byte_anywhere(box, sh):
    sh("echo 'the code word is xylophonist' > /memories/secret.md; snapshot s; echo more xylophonist >> /memories/*")
    sh("recall xylophonist")
    sh.fails("echo 'the code word is xylophonist' > /episodes/refused")

    sh("forget /memories/secret.md")

    assert sh("recall xylophonist") == sh("history") == sh("ls /snapshots/s/memories/") == ""
    assert sh("cat /errors").endswith("    [forgotten]\n")
    assert not [file for file in box.data.iterdir() if b"xylophon" in file.read_bytes()]
    assert sh.access.db.value("SELECT count(*) FROM vectors") == 0


def test_forget_names_what_still_quotes_it(sh):
    sh("echo 'The staging password lives in the vault' > /memories/a.md")
    sh("echo 'As noted: The staging password lives in the vault' > /memories/b.md")

    assert sh("forget /memories/a.md") == "forgot /memories/a.md\nstill quoted in /memories/b.md\n"


def test_no_import_brings_back_what_was_forgotten(box, sh):
    episode = episode_from({"id": "1", "events": [{"role": "user", "text": "private matter"}]})
    source = box.home / "notes.md"
    source.write_text("another private matter\n")
    box.dhee("ingest", source)
    sh(f"forget {episodes.record(sh.access.memory(), episode).document.path}; forget /artifacts/global/notes.md")

    assert episodes.record(sh.access.memory(), episode).result == "forgotten"
    assert "forgotten" in box.dhee("ingest", source).stderr
    assert sh.run("grep -r private /").exit_code == 1


@pytest.mark.parametrize("typed", [".", "..", "/", "memories"])
def test_forget_takes_no_guess_at_everything(box, sh, typed):
    sh("remember 'One fact'")

    assert box.dhee("forget", typed, code=None).returncode

    assert sh("cat /memories/*") == "One fact\n"


def test_forget_blanks_its_quotes_and_leaves_what_stands_around_them(box, sh):
    sh("echo main > /memories/branch.md")
    sh.fails("echo 'The domain is ours' > /episodes/x")
    db = sh.access.db
    for command in ("git push origin main", "cat domain.py"):
        captured_events.add(db, captured_events.Captured("codex", "one", "/", 0, Event("tool", command, "bash")))

    sh("forget /memories/branch.md")

    assert db.rows("SELECT text FROM captured") == [("git push origin [forgotten]",), ("cat domain.py",)]
    assert "The domain is ours" in sh("cat /errors")
