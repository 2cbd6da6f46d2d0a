import hashlib
import json
import os
import re
import sqlite3
import time
from contextlib import closing

import pytest

from dhee.integrations import hosts
from dhee.integrations.access import Access
from dhee.integrations.hosts import record, upkeep
from dhee.integrations.importers import codex
from dhee.memory.episodes import episodes
from dhee.store import conversations, events
from dhee.store.events import Event

AT = "2026-03-01T09:30:00Z"
INJECTED = '<dhee v="1">Old advice.</dhee>'
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
ASKED, SAID = Event("user", "Fix the cart total"), Event("assistant", "One test still fails.")
RAN = Event("tool", "make test", "bash", "1 failed", 2)


@pytest.fixture
def app(box):
    box.without_models()
    return box.repo("my.app")


@pytest.fixture
def access(box, app):
    with closing(Access("hook", agent="dhee")) as opened:
        yield opened


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(line if isinstance(line, str) else json.dumps(line) + "\n" for line in lines)
    return path


def stored(access, key):
    return events.of_episode(access.db, episodes.by_key(access.memory(), key).id)


def counts(report, group="conversations"):
    return {result: count for result, count in report[group].items() if count}


def claude_folder(box, cwd):
    return box.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd))


def turn(cwd, role, content, second=0, **more):
    at = f"2026-03-01T09:30:{second:02}Z"
    return {"type": role, "sessionId": "s1", "cwd": str(cwd), "timestamp": at, "message": {"content": content}, **more}


def bash(cwd, command, output, second, *, failed=False, **more):
    use = {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": command, "content": output, "is_error": failed}
    return [turn(cwd, "assistant", [use], second, **more), turn(cwd, "user", [result], second, **more)]


def transcript(box, cwd, output="1 failed"):
    return write(
        claude_folder(box, cwd) / "s1.jsonl",
        turn(cwd, "user", f"<system-reminder>Be brief.</system-reminder>{ASKED.text}{INJECTED}"),
        *bash(cwd, "make test", f"Exit code 2\n{output}", 5, failed=True),
        turn(cwd, "assistant", [{"type": "thinking"}, {"type": "text", "text": SAID.text}], 9),
    )


def test_a_transcript_is_imported_once_and_again_when_it_grows(box, app, access, sh):
    log = transcript(box, app)
    later = json.dumps(turn(app, "user", "Try again")) + "\n"
    write(
        log,
        "not JSON\n",
        [1],
        {"type": "user", "message": 7},
        turn(app, "attachment", "Injected."),
        turn(app, "user", "A summary.", isCompactSummary=True),
        turn(app, "user", "<command-name>/compact</command-name><command-args></command-args>"),
        later[:30],
    )
    assert counts(box.json("import", "claude-code", "--dry-run")) == {"added": 1}
    assert sh("ls /episodes") == sh("ls /projects | grep app || true") == ""

    assert counts(box.json("import", "claude-code")) == {"added": 1}
    assert stored(access, "claude-code:s1") == [ASKED, RAN, SAID]
    assert "- Project: my.app" in sh("cat /episodes/2026-03-01/*")
    assert counts(box.json("import", "claude-code", log)) == {"unchanged": 1}

    write(log, later[30:])
    assert counts(box.json("import", "claude-code", log.parent)) == {"updated": 1}
    assert stored(access, "claude-code:s1") == [ASKED, RAN, SAID, Event("user", "Try again")]


def test_a_sub_agent_adds_only_its_tool_calls_to_its_parent(box, app, access):
    own = write(
        transcript(box, app).with_suffix("") / "subagents/agent-1.jsonl",
        *[turn(app, "user", "Look around", 1, isSidechain=True)] * 5,
        *bash(app, "ls", "cart.py", 2, isSidechain=True),
    )
    assert counts(box.json("import", "claude-code")) == {"added": 1}
    assert counts(box.json("import", "claude-code", own)) == {"skipped": 1}
    assert stored(access, "claude-code:s1") == [ASKED, Event("tool", "ls", "bash", "cart.py", 0), RAN, SAID]


def test_what_hooks_captured_is_not_counted_twice(box, app, access, sh):
    def hook(name, **fields):
        payload = {"hook_event_name": name, "session_id": "s1", "cwd": str(app), **fields}
        box.run("dhee-hook", "claude-code", stdin=json.dumps(payload))

    transcript(box, app, output="a digest")
    hook("UserPromptSubmit", prompt=ASKED.text)
    hook("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make test"}, error="Exit code 2\n1 failed")
    assert counts(box.json("import", "claude-code")) == {"skipped": 1}

    hook("Stop", last_assistant_message=SAID.text)
    assert counts(box.json("import", "claude-code")) == {"unchanged": 1}
    assert stored(access, "claude-code:s1") == [ASKED, RAN, SAID]
    assert len(sh("grep -rl 'cart total' /episodes").split()) == 1


def test_a_project_that_has_opted_out_is_imported_only_once_it_opts_in(box, app):
    write(transcript(box, app).parent / "memory/style.md", "Use tabs.\n")
    box.run("git", "config", "dhee.capture", "false", cwd=app)
    report = box.json("import", "claude-code")
    assert counts(report) == counts(report, "notes") == {"skipped": 1}

    box.run("git", "config", "dhee.capture", "true", cwd=app)
    report = box.json("import", "claude-code")
    assert counts(report) == counts(report, "notes") == {"added": 1}


def test_a_folder_that_has_gone_names_the_project_and_an_unreadable_log_stops_nothing(box, app, sh):
    write(transcript(box, box.home / "old-shop").with_name("bad.jsonl"), "\0\0\0")
    done = box.dhee("import", "claude-code", cwd=app, code=1)
    assert "bad.jsonl" in done.stderr and "1 added, 1 unreadable" in done.stdout
    assert "- Project: old-shop" in sh("cat /episodes/*/*")
    assert "no such file" in box.dhee("import", "codex", code=1).stderr


def test_auto_memory_follows_its_files_and_stays_removed(box, app, sh):
    folder, notes = claude_folder(box, app) / "memory", "/projects/my.app/memories/claude-code"
    write(folder / "MEMORY.md", "# Index\n- [Style](style.md) - tabs\n")
    files = [write(folder / f"{name}.md", f"About {name}: {SECRET}\n") for name in ("style", "removed", "forgotten")]
    assert counts(box.json("import", "claude-code"), "notes") == {"added": 3, "skipped": 1}
    assert SECRET not in sh(f"cat {notes}/*")

    sh(f"rm {notes}/removed.md")
    sh(f"forget {notes}/forgotten.md")
    for file in files:
        write(file, "More.\n")
    assert counts(box.json("import", "claude-code"), "notes") == {"updated": 1, "forgotten": 2, "skipped": 1}
    assert sh(f"ls {notes}") == "style.md\n" and "More." in sh(f"cat {notes}/style.md")

    sh(f"echo Mine. > {notes}/style.md")
    box.dhee("import", "claude-code")
    assert sh(f"cat {notes}/style.md") == "Mine.\n"


def test_a_followed_file_brings_back_no_forgotten_text(box, app, sh):
    file = write(claude_folder(box, app) / "memory/style.md", "Use tabs.\n")
    box.dhee("import", "claude-code")
    sh("echo The till code is 4711. > /memories/till.md; forget /memories/till.md")

    file.write_text("The till code is 4711.\n")

    assert counts(box.json("import", "claude-code"), "notes") == {"forgotten": 1}
    assert sh("cat /projects/my.app/memories/claude-code/style.md") == "Use tabs.\n"


def line(outer, kind, at=AT, **payload):
    return {"timestamp": at, "type": outer, "payload": {"type": kind, **payload}}


def item(kind, **fields):
    return line("event_msg", "item_completed", item={"type": kind, **fields})


SCRIPT = line(
    "response_item", "custom_tool_call", call_id="c", name="exec", input='await tools.exec_command({cmd: "make test"})'
)
SCRIPT_OUTPUT = line(
    "response_item",
    "custom_tool_call_output",
    call_id="c",
    output=[
        {"text": "Script completed\nWall time 0.2 seconds\nOutput:\n"},
        {"text": '{"exit_code":2,"output":"1 failed"}'},
    ],
)
CURRENT = [
    item("UserMessage", content=[{"text": ASKED.text}]),
    SCRIPT,
    item("CommandExecution", command=["/bin/bash", "-lc", "make test"], aggregated_output="1 failed", exit_code=2),
    SCRIPT_OUTPUT,
    item("Unheard"),
    item("AgentMessage", content=[{"text": SAID.text}]),
]
LEGACY = [
    line("event_msg", "user_message", message=ASKED.text),
    line("response_item", "function_call", call_id="c", name="exec_command", arguments='{"cmd": "make test"}'),
    line("response_item", "function_call_output", call_id="c", output="Process exited with code 2\nOutput:\n1 failed"),
    line("event_msg", "agent_message", message=SAID.text),
]


def rollout(box, cwd, session, *lines, day="2026/03/01"):
    return write(
        box.home / f".codex/sessions/{day}/rollout-{session}.jsonl",
        line("session_meta", None, id=session, cwd=str(cwd)),
        line("response_item", "message", role="user", content=[{"text": "<environment_context>"}]),
        *lines,
    )


def test_codex_is_read_in_every_layout(box, app, access):
    layouts = {"current": CURRENT, "legacy": LEGACY, "legacy-code": [LEGACY[0], SCRIPT, SCRIPT_OUTPUT, LEGACY[-1]]}
    for name, lines in layouts.items():
        rollout(box, app, name, *lines)
    assert counts(box.json("import", "codex")) == {"added": 3}
    for name in layouts:
        assert stored(access, f"codex:{name}") == [ASKED, RAN, SAID], name


@pytest.fixture
def followed(access):
    with record.editing(access.home) as installed:
        installed["hosts"]["codex"] = {hosts.load("codex").key: {"since": time.time() - 60, "variables": {}}}


def finish(at=None):
    return line("event_msg", "task_complete", at=at or time.time())


def test_codex_is_followed_without_its_hooks(box, app, access, followed, monkeypatch):
    sh = box.shell(repo=app)
    os.utime(rollout(box, app, "before", *LEGACY), (0, 0))
    log = rollout(box, app, "live", *CURRENT[:3])
    upkeep.tend(access)
    assert stored(access, "codex:live") == [ASKED, RAN]
    assert episodes.by_key(access.memory(), "codex:before") is None
    assert "cart total" not in sh.run("cat /projects/my.app/handoff/main/latest.md").stdout

    write(log, *CURRENT[3:], item("FileChange", changes={str(app / "cart.py"): {"type": "update"}}), finish())
    upkeep.tend(access)
    handoff = sh("cat /projects/my.app/handoff/main/latest.md")
    assert all(text in handoff for text in ("by codex,", ASKED.text, "`make test` (exit 2)", "changed: cart.py"))
    assert conversations.last_of_host(access.db, "codex") is None

    monkeypatch.setattr(codex, "heading", lambda _: pytest.fail("nothing is new"))
    upkeep.tend(access)


def test_a_resumed_conversation_is_found_in_each_codex_home(box, app, access):
    for name in ("first", "second"):
        rollout(box, app, name, *CURRENT[:3])
        for day in range(1, 5):
            (box.home / f".codex/sessions/2099/01/0{day}").mkdir(parents=True)
        moved = (box.home / ".codex").rename(box.home / name)
        hosts.load("codex", {"CODEX_HOME": str(moved)}).follow_logs(access.memory(), 0)

        assert stored(access, f"codex:{name}") == [ASKED, RAN]


@pytest.mark.parametrize("finished", [None, AT], ids=["its own checkpoint", "a later one"])
def test_following_displaces_no_checkpoint(box, app, access, followed, finished):
    sh = box.shell(repo=app)
    sh("checkpoint 'Rounding is next'")
    rollout(box, app, "live", *CURRENT, finish(finished))
    upkeep.tend(access)
    assert "Rounding is next" in sh("cat /projects/my.app/handoff/main/latest.md")


def test_gemini_chats_find_their_folder(box, app, access, sh):
    output = "<untrusted_context>\nOutput: 1 failed\nExit Code: 2\n</untrusted_context>"
    call = {"name": "run_shell_command", "args": {"command": "make test"}}
    result = [{"functionResponse": {"response": {"output": output}}}]
    messages = [
        {"id": "0", "type": "user", "content": [{"text": "<session_context>Today is</session_context>"}]},
        {"id": "1", "type": "user", "content": [{"text": f"<hook_context>Ours.</hook_context>\n{ASKED.text}"}]},
        {"id": "2", "type": "gemini", "content": "", "toolCalls": [call]},
        {"id": "2", "type": "gemini", "content": "", "toolCalls": [call | {"result": result}]},
        {"id": "3", "type": "user", "content": result},
        {"id": "4", "type": "gemini", "content": SAID.text},
    ]
    top = box.home / ".gemini"
    write(top / "tmp/marked/.project_root", str(app))
    write(top / "projects.json", {"projects": {str(app): "listed"}})
    for name in ("marked", "listed"):
        write(top / f"tmp/{name}/chats/session-1.jsonl", {"sessionId": name}, *messages, {"$set": {"lastUpdated": AT}})
    hashed = hashlib.sha256(bytes(app)).hexdigest()
    write(top / f"tmp/{hashed}/chats/session-1.json", json.dumps({"sessionId": "old", "messages": messages}, indent=2))

    assert counts(box.json("import", "gemini")) == {"added": 3}
    assert all(stored(access, f"gemini:{name}") == [ASKED, RAN, SAID] for name in ("marked", "listed", "old"))
    assert sh("cat /episodes/*/*").count("- Project: my.app") == 3


def state_db(box, columns, rows):
    (box.home / ".hermes").mkdir(exist_ok=True)
    with closing(sqlite3.connect(box.home / ".hermes/state.db")) as db, db:
        db.executescript(f"CREATE TABLE sessions AS SELECT 'h1' AS id; CREATE TABLE messages (session_id, {columns})")
        db.executemany(f"INSERT INTO messages VALUES ('h1'{', ?' * len(rows[0])})", rows)
    return box.home / ".hermes/state.db"


def test_hermes_sessions_leave_out_what_was_undone_or_repeated(box, access):
    calls = json.dumps([{"id": "c", "function": {"name": "terminal", "arguments": '{"command": "make test"}'}}])
    first = [
        ("user", "\0json:" + json.dumps([{"type": "text", "text": ASKED.text}]), None, None),
        ("assistant", None, calls, None),
        ("tool", '{"output": "1 failed", "exit_code": 2}', None, "c"),
    ]
    summary = ("user", "[CONTEXT COMPACTION] So far", None, None)
    later = [first[0], summary, *first[1:], ("assistant", SAID.text, None, None), first[0]]
    rows = [*((*row, 0, 1) for row in first), *((*row, 1, 0) for row in later), ("user", "Undone", None, None, 0, 0)]
    file = state_db(box, "role, content, tool_calls, tool_call_id, active, compacted", rows)
    before = file.read_bytes()

    assert counts(box.json("import", "hermes")) == {"added": 1}
    assert stored(access, "hermes:h1") == [ASKED, RAN, SAID, ASKED]
    assert file.read_bytes() == before

    file.write_text("not a database" * 100)
    assert "cannot be read" in box.dhee("import", "hermes", code=1).stderr


def test_hermes_entries_are_candidates_that_follow_their_file(box, access, sh):
    file = write(box.home / ".hermes/memories/MEMORY.md", "Kept.\n§\nLeaves.\n§\nRejected.\n§\nForgotten.")
    write(box.home / ".hermes/memories/USER.md", "Prefers tabs.")
    assert counts(box.json("hermes", "sync", "--dry-run", "--promote"), "learnings") == {"promoted": 5}
    assert sh("find /learnings -type f") == ""

    upkeep.tend(access, "hermes")
    assert len(sh("ls /learnings/candidates").split()) == 5
    sh("reject /learnings/candidates/rejected.md")
    sh("forget /learnings/candidates/forgotten.md")
    file.write_text("Kept.\n§\nRejected.\n§\nForgotten.")
    box.dhee("hermes", "sync", "--promote")
    assert sorted(sh("cd /learnings; find . -type f").split()) == [
        "./archived/leaves.md",
        "./promoted/kept.md",
        "./promoted/prefers-tabs.md",
        "./rejected/rejected.md",
    ]
    kept = access.memory().documents.at("/learnings/promoted/kept.md")
    assert (kept.project, kept.attributes["kind"], kept.attributes["source"]) == (None, "memory", "hermes")

    write(file, "\n§\nLeaves.")
    upkeep.tend(access, "hermes")
    assert sh("ls /learnings/candidates") == "leaves.md\n"

    box.setenv("HERMES_HOME", write(box.home / "profile/memories/USER.md", "Other.").parent.parent)
    assert counts(box.json("hermes", "sync"), "learnings") == {"added": 1}


def test_hermes_soul_and_skills_stay_candidates_and_promoted_skills_flow_back(box, access, sh):
    home = state_db(box, "role, content", [("user", ASKED.text)]).parent
    soul = write(home / "SOUL.md", "# Hermes Agent Persona\n\n<!--\nEdit this.\n-->\n")
    write(home / "skills/.bundled_manifest", "stock:0123\n")
    for name in ("tools/stock", "check-build"):
        write(home / f"skills/{name}/SKILL.md", "---\ndescription: Check it\n---\nRun it.\n")
    write(home / "skills/check-build/scripts/run.sh", f"TOKEN={SECRET} make\n")
    status = box.json("hermes", "status")
    assert (status["soul"], status["skills"], status["sessions_to_sync"]) == (False, 1, 1)

    soul.write_text("Speak plainly.")
    sh("promote " + sh.path("propose --kind skill --title Release 'Tag, then push'"))
    with record.editing(access.home) as installed:
        installed["hosts"]["hermes"] = {str(home): {"since": time.time(), "variables": {"HERMES_HOME": str(home)}}}
    box.dhee("hermes", "sync", "--promote")
    assert (home / "skills/release/SKILL.md").exists()

    write(home / "skills/check-build/SKILL.md", "Twice.\n")
    report = box.json("hermes", "sync", "--promote")
    assert (counts(report, "skills"), counts(report)) == ({"updated": 1}, {"unchanged": 1})
    assert sh("ls /learnings/candidates").split() == ["check-build", "speak-plainly.md"]
    skill = sh("cd /learnings/candidates/check-build; cat SKILL.md scripts/run.sh")
    assert "name: check-build" in skill and "Twice." in skill and " make" in skill and SECRET not in skill
