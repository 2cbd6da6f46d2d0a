"""Coming from the original Dhee: its home folder, and its commands."""

import json
import sqlite3
from contextlib import closing

import pytest

THEN = "2024-03-01T09:30:00+00:00"
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
MEMORY = {"id": None, "memory": None, "metadata": "{}", "created_at": THEN, "tombstone": 0, "expiration_date": None}
SESSION = {
    **dict.fromkeys(("id", "repo", "task_summary", "updated")),
    **dict.fromkeys(("decisions", "files_touched", "todos"), "[]"),
    "agent_id": "codex",
    "status": "paused",
    "created": THEN,
}


class Original:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def table(self, file, name, defaults, rows):
        with closing(sqlite3.connect(self.folder / file)) as db, db:
            db.execute(f"CREATE TABLE IF NOT EXISTS {name} ({', '.join(defaults)})")
            marks = ", ".join(f":{column}" for column in defaults)
            db.executemany(f"INSERT INTO {name} VALUES ({marks})", [defaults | row for row in rows])

    def lines(self, file, rows):
        (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / file).write_text("".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in rows))

    def memories(self, *rows):
        self.table("history.db", "memories", MEMORY, rows)

    def sessions(self, *rows):
        self.table("handoff.db", "handoff_sessions", SESSION, rows)

    def learnings(self, *rows):
        self.lines("learnings/learnings.jsonl", rows)

    def state(self):
        every = [self.folder, *self.folder.rglob("*")]
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in every}


def lesson(name, **fields):
    known = {"id": f"lrn_{name}", "title": name.title(), "body": f"Mind the {name}.", "status": "candidate"}
    return known | {"kind": "heuristic", "scope": "personal", "repo": None, "created_at": 1709285400.0} | fields


def counts(report, group):
    return {result: count for result, count in report[group].items() if count}


@pytest.fixture
def old(box):
    box.without_models()
    return Original(box.home / ".dhee")


def test_memories_become_notes_with_their_times_and_ids(box, sh, old):
    old.memories(
        {"id": "m1", "memory": "Staging listens on port 5433"},
        {"id": "m2", "memory": "Back up before a migration"},
        {"id": "m3", "memory": "Back up before a migration", "metadata": '{"tier": "shruti"}'},
        {"id": "m4", "memory": f"The bot's token is {SECRET}", "expiration_date": "2199-01-01"},
        {"id": "m5", "memory": "deleted", "tombstone": 1},
        {"id": "m6", "memory": "expired", "expiration_date": "2020-01-01"},
        {"id": "m7", "memory": "a chunk", "metadata": '{"kind": "doc_chunk"}'},
    )
    (old.folder / "router_policy.json").write_text("{}")

    dry = box.json("import", "dhee", "--dry-run")
    assert sh("ls /memories") == ""
    told = box.dhee("import", "dhee").stdout

    assert counts(dry, "notes") == {"added": 3, "skipped": 3, "folded": 1}
    assert "7 notes: 3 added, 1 folded, 3 skipped" in told
    assert "1 chunk of documents; `dhee ingest`" in told and "the router's policy" in told
    hit = box.json("recall", "staging port")["results"][0]
    assert (hit["source"], hit["at"]) == ("m1", "2024-03-01T09:30:00Z")
    assert 'imported="m1"' in sh("context 'staging listens on which port'")
    assert "tier: pinned" in sh("why back-up-before-a-migration")
    assert SECRET not in sh("cat /memories/*")


def test_learnings_keep_state_kind_scope_and_evidence(box, sh, old):
    app = box.repo()
    old.learnings(
        lesson("gap", status="promoted", kind="playbook", repo=str(app), metadata={"approved_by": "alice"}),
        lesson("step", status="rejected", rejected_reason="hides regressions"),
        lesson("door", status="archived", scope="workspace", repo=str(app)),
        lesson("cable", status="promoted", kind="skill", scope="repo", repo="/home/alice/shop"),
        lesson("socket", success_count=1, failure_count=3, confidence=1.0),
    )

    box.dhee("import", "dhee", cwd=box.repo("elsewhere"))

    why = {name: box.json("why", name) for name in ("gap", "step", "door", "cable", "socket")}
    assert [(w["facts"]["state"], w["facts"]["scope"], w["facts"].get("project")) for w in why.values()] == [
        ("promoted", "project", "app"),
        ("rejected", "global", None),
        ("archived", "global", "app"),
        ("promoted", "project", "shop"),
        ("candidate", "global", None),
    ]
    assert why["gap"]["facts"]["kind"] == "learning (playbook)"
    assert "approved by alice" in why["gap"]["history"][-1]["reason"]
    assert "hides regressions" in why["step"]["history"][-1]["reason"]
    assert "from 1 good of 4" in why["socket"]["facts"]["fitness"]
    assert sh("cat /skills/cable/SKILL.md").startswith("---\nname: cable\ndescription: Cable\n")
    assert not (app / ".dhee").exists()


def test_imported_counts_overturn_no_state(box, sh, old):
    old.learnings(
        lesson("gap", status="promoted", failure_count=9),
        lesson("step", repo="/gone/shop", success_count=10**12),
        lesson("door", failure_count=9),
    )
    box.dhee("import", "dhee")

    sh("feedback gap good; feedback step good; feedback door bad; sleep")

    assert sh("ls /learnings/promoted") == "gap.md\n"
    assert sh("ls /learnings/candidates") == "door.md\nstep.md\n"


def test_insights_wait_as_candidates_and_active_intentions_remind(box, sh, old):
    old.lines("buddhi/insights.jsonl", [{"id": "i1", "content": "Regex rewrite failed", "tags": ["what_failed"]}])
    old.lines(
        "buddhi/intentions/intentions.jsonl",
        [
            {"id": "r1", "description": "rotate the cache", "trigger_keywords": ["redis"], "status": "active"},
            {"id": "r2", "description": "rerun the fuzzer", "trigger_keywords": ["redis"], "status": "triggered"},
        ],
    )

    box.dhee("import", "dhee")

    assert "learning (contrast)" in sh("why /learnings/candidates/regex-rewrite-failed.md")
    assert sh("ls /memories/reminders") == "rotate-the-cache.md\n"
    assert "rotate the cache" in sh("context 'upgrade redis'")


def test_the_newest_session_is_the_handoff_unless_ours_is_newer(box, old):
    app, api = box.repo(), box.repo("api")
    in_app, in_api = box.shell(repo=app), box.shell(repo=api)
    in_api("checkpoint 'Ours'")
    old.sessions(
        {"id": "s2", "repo": str(app), "task_summary": "Second", "updated": "2024-04-01T00:00:00", "todos": '["BOM"]'},
        {"id": "s1", "repo": str(app), "task_summary": "First"},
        {"id": "s3", "repo": str(api), "task_summary": "Theirs"},
        {"id": "s4", "repo": ".", "task_summary": "Nowhere"},
    )

    box.dhee("import", "dhee", cwd=app)

    assert in_app("cat /handoff/latest.md").endswith("by codex, paused\n\nSecond\n\n## To do\n\n- BOM\n")
    assert "First" in in_app("cat /handoff/recent/*")
    assert "Ours" in in_api("cat /handoff/latest.md")
    assert "Project: api" in in_api("cat /episodes/2024-03-01/theirs.md")
    assert "Nowhere" in in_app("cat /projects/global/handoff/none/latest.md")
    assert "source: s2" in in_app("why /handoff/latest.md")
    in_app("checkpoint 'Third'")
    assert "source:" not in in_app("why /handoff/latest.md")


def test_importing_again_adds_nothing_and_undoes_nothing(box, sh, old):
    old.memories(*({"id": word, "memory": f"{word} note"} for word in ("removed", "forgotten", "edited", "unpinned")))
    old.memories({"id": "again", "memory": "unpinned note", "metadata": '{"tier": "shruti"}'})
    old.learnings(*(lesson(name, status="promoted", success_count=2) for name in ("gap", "step", "door", "cable")))
    old.sessions({"id": "s1", "task_summary": "First"}, {"id": "s2", "task_summary": "Second"})
    box.dhee("import", "dhee")
    sh("rm /memories/removed-note.md /learnings/promoted/gap.md /episodes/*/first.md; unpin unpinned-note")
    sh("forget forgotten-note; forget step; forget second; reject door; echo mine > /memories/edited-note.md")
    before = sh("history; why cable; why unpinned-note")

    report = box.json("import", "dhee")

    assert sh("history; why cable; why unpinned-note") == before
    assert counts(report, "learnings") == {"unchanged": 2, "forgotten": 2}


def test_a_learning_follows_the_original_until_it_is_changed_here(box, sh, old):
    old.learnings(lesson("gap"), lesson("step"))
    box.dhee("import", "dhee")
    sh("reject step")
    old.learnings(lesson("gap", status="promoted"), lesson("step", status="promoted"))

    box.dhee("import", "dhee")

    assert sh("ls /learnings/promoted") == "gap.md\n"


@pytest.mark.parametrize("is_open", [True, False])
def test_a_database_in_wal_mode_is_read_whole_and_left_untouched(box, sh, old, is_open):
    old.memories()
    with closing(sqlite3.connect(old.folder / "history.db", isolation_level=None)) as live:
        live.execute("PRAGMA journal_mode = WAL")
        live.execute("INSERT INTO memories (id, memory) VALUES ('m1', 'Only in the log')")
        if not is_open:
            live.close()
        before = old.state()

        box.dhee("import", "dhee")

        assert (old.folder / "history.db-wal" in before) == is_open
        assert old.state() == before
    assert sh("cat /memories/*") == "Only in the log\n"


def test_what_is_bad_is_named_and_the_rest_loads(box, sh, old):
    old.learnings("{broken", "[]", lesson("gap", body=7), lesson("step", status="odd"), lesson("door", created_at="?"))
    old.table("history.db", "memories", {"memory": None}, [{"memory": b"caf\xe9 opens at nine"}, {"memory": None}])
    old.table("handoff.db", "other", {"id": None}, [])

    done = box.dhee("import", "dhee", code=1)

    for fault in ("line 1: not JSON", "line 2: not a JSON", "line 3: `body`", "line 4: `status`", "row 2: `memory`"):
        assert fault in done.stderr
    assert "no table `handoff_sessions`" in done.stderr and "without its id, metadata" in done.stdout
    assert sh("ls /learnings/candidates") == "door.md\n"
    assert "opens at nine" in sh("cat /memories/*")
    (old.folder / "history.db").write_text("not a database" * 100)
    assert "history.db: file is not a database" in box.dhee("import", "dhee", code=1).stderr


def test_a_folder_that_is_not_the_originals_is_refused(box, old):
    assert "no such folder" in box.dhee("import", "dhee", "missing", code=1).stderr
    assert "holds none of history.db" in box.dhee("import", "dhee", code=1).stderr


def test_learn_takes_the_originals_flags_and_ids(box, sh, old):
    app = box.repo()
    old.learnings(lesson("gap"), lesson("step"), lesson("door"), lesson("cable", kind="skill", status="promoted"))
    box.dhee("import", "dhee")

    def found(*words):
        return [hit["id"] for hit in box.json("learn", "search", *words)["results"]]

    assert found() == found("cable") == ["lrn_cable"]
    assert found("--query", "gap", "--include-candidates", "--limit", "1") == ["lrn_gap"]

    box.dhee("learn", "promote", "lrn_gap", "--scope", "personal", "--repo", app, "--approved-by", "alice")
    box.dhee("learn", "reject", "lrn_step", "--reason", "too vague")
    assert box.json("learn", "archive", "door")["state"] == "archived"

    assert "project: app" in sh("why gap") and "approved by alice" in sh("why gap")
    assert "too vague" in sh("why step") == sh("why lrn_step")
    assert found("--status", "rejected") == ["lrn_step"]
    assert found("--repo", str(box.repo("other"))) == ["lrn_cable"]
    box.dhee("learn", "search", "--status", "odd", code=2)
    assert "no path, name or id" in box.dhee("learn", "archive", "lrn_none", code=1).stderr
    sh("rm /learnings/rejected/step.md")
    assert "undo" in box.dhee("learn", "promote", "lrn_step", code=1).stderr
    sh("undo lrn_step")
    assert found("--status", "rejected") == ["lrn_step"]


def test_handoff_prints_the_originals_shape_and_changes_nothing(box):
    app = box.repo()
    assert box.json("handoff", cwd=app)["last_session"] is None
    sh = box.shell(repo=app, agent="codex")
    assert sh("ls /projects") in ("", "global\n")
    sh("remember one; remember two")
    sh("checkpoint 'Half done' --todo BOM --todo CRLF --decision LL1 --what-worked luck --remember-to fuzz --trigger x")
    sh(f"echo {SECRET} > /memories/key.md")
    before = sh("history")

    box.dhee("handoff", "--repo", app, "--memory-limit", "2", "--thread-id", "t1", "-o", "out.json")

    told = json.loads((box.home / "out.json").read_text())
    session = told["last_session"]
    assert (told["format"], told["repo"], told["thread_id"]) == ("dhee_handoff", str(app), "t1")
    assert (session["agent_id"], session["status"], session["task_summary"]) == ("codex", "paused", "Half done")
    assert (session["todos"], session["decisions"]) == (["BOM", "CRLF"], ["LL1"])
    assert [(i["description"], i["trigger_keywords"]) for i in told["intentions"]] == [("fuzz", ["x"])]
    assert [note["memory"] for note in told["recent_memories"]][1:] == ["two"]
    assert SECRET not in json.dumps(told)
    assert sh("history") == before
