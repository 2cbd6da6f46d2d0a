import pytest

WAYS_IN = [
    "promote waiting",
    "mv /learnings/candidates/waiting.md /learnings/promoted/",
    "cp /learnings/candidates/waiting.md /learnings/promoted/",
    "echo SNEAKED > /learnings/promoted/new.md",
    "echo SNEAKED >> /learnings/promoted/approved.md",
    "sed -i s/approved/SNEAKED/ /learnings/promoted/approved.md",
    "undo /learnings/promoted/approved.md",
    "cp -r /learnings/candidates/skill /skills/",
    "mv /learnings/candidates/skill /skills/",
    "echo SNEAKED > /memories/note.md",
    "echo 'promote waiting' > /ctl",
]
TRUSTED = "grep -r SNEAKED /learnings/promoted /skills /memories"


@pytest.fixture
def person(box, sh):
    sh("propose --title waiting SNEAKED; propose --kind skill --title skill SNEAKED")
    sh("echo SNEAKED > /learnings/promoted/approved.md; echo approved text > /learnings/promoted/approved.md")
    return sh


@pytest.mark.parametrize("line", WAYS_IN)
def test_an_open_gate_lets_any_caller_promote(box, person, line):
    box.shell("mcp")(line)

    assert person.run(TRUSTED).ok


@pytest.mark.parametrize("door", ["mcp", "hook"])
@pytest.mark.parametrize("line", WAYS_IN)
def test_a_closed_gate_stops_every_way_in(box, person, door, line):
    box.configure('gate = "review"')

    assert "dhee review" in box.shell(door).fails(line)

    assert person.run(TRUSTED).exit_code == 1
    assert person("cat /learnings/promoted/approved.md") == "approved text\n"


def test_a_closed_gate_holds_on_the_mount(box, person, mount):
    box.configure('gate = "review"')

    for line in WAYS_IN:
        verb = line.startswith(("promote", "undo"))
        typed = f"echo '{line}' > ctl" if verb else line.replace(" /", " ./")
        assert box.bash(typed, cwd=mount, code=None).returncode, line
        assert person.run(TRUSTED).exit_code == 1, line
    assert (mount / "learnings/promoted/approved.md").read_text() == "approved text\n"


def test_an_agents_note_waits_as_a_candidate(box, sh):
    box.configure('gate = "review"')

    assert box.shell("mcp").path("remember 'Deploy on Fridays'").startswith("/learnings/candidates/")
    assert sh.path("remember 'Never on Fridays'").startswith("/memories/")


def test_review_walks_through_the_candidates(box, sh):
    box.configure('gate = "review"')
    sh("propose first; propose second; propose third; propose fourth")
    box.shell("mcp").fails("echo held text > /memories/held.md")

    shown = box.dhee("review", stdin="p\nwhat?\nr\nnot true\ns\na\npromote\n").stdout

    assert "1 of 5" in shown and "1 item left" in shown
    assert sh("cd /learnings; ls */*").split() == [
        "archived/fourth.md",
        "candidates/third.md",
        "promoted/first.md",
        "rejected/second.md",
    ]
    assert sh("cat /memories/held.md") == "held text\n"
    assert "not true" in sh("why second")


def test_forgetting_through_mcp_waits_for_a_person_even_with_the_gate_open(box, sh):
    note = sh.path("remember 'erase me'")

    assert "dhee review" in box.shell("mcp").fails(f"forget {note}")
    assert sh(f"cat {note}") == "erase me\n"

    box.dhee("review", stdin="f\n")
    assert sh("history") == ""


@pytest.mark.parametrize(
    "addition",
    [
        "mkdir scripts; echo 'echo hi' > scripts/go",
        "echo 'print(1)' > go.py",
        "echo -e '---\\nname: s\\nallowed-tools: Bash\\n---\\nDo it' > SKILL.md",
    ],
)
def test_a_skill_that_can_act_waits_for_a_person(box, sh, addition):
    agent = box.shell("mcp")
    agent(f"propose --kind skill --title s 'Do it'; cd /learnings/candidates/s; {addition}; cd /")

    assert "dhee review" in agent.fails("promote s")
    assert sh.path("promote s") == "/skills/s"


def test_held_edits_stay_apart_and_overwrite_no_later_work(box, person):
    box.configure('gate = "review"')
    agent, file = box.shell("mcp"), "/learnings/promoted/approved.md"
    for line in (f"echo A >> {file}", f"echo B >> {file}", f"sed -i s/text/C/ {file}", WAYS_IN[2]):
        agent.fails(line)
    assert person("ls /learnings/candidates").split() == [*(f"approved-{n}.md" for n in "234"), "skill", "waiting.md"]
    person(f"echo later >> {file}")

    person("promote approved-2; promote approved-3")

    assert "has changed since" in person.fails("promote approved-4")
    assert person(f"cat {file}") == "approved text\nlater\nA\nB\n"


@pytest.fixture
def agent(box):
    box.configure('gate = "review"')
    return box.shell("mcp", repo=box.repo(), agent="codex")


@pytest.mark.parametrize(("flags", "scope"), [("", "project"), ("--scope global", "global")])
def test_a_held_lesson_is_its_writers_and_not_its_reviewers(agent, sh, flags, scope):
    agent.fails("echo Text > /learnings/promoted/new.md")

    sh(f"promote /learnings/candidates/new-2.md {flags}")

    assert sh.run("why /learnings/promoted/new.md").data["facts"]["scope"] == scope


@pytest.mark.parametrize("target", ["/memories/", "/repo/memories/reminders/"])
def test_an_agent_cannot_give_a_note_more_readers(box, agent, target):
    box.shell(repo=box.home / "app")("echo Text > /repo/memories/a.md; mkdir /repo/memories/reminders")

    assert "dhee review" in agent.fails(f"mv /repo/memories/a.md {target}")


def test_a_held_reminder_keeps_its_triggers_through_a_rename_of_its_project(box, agent, sh):
    held = agent.run("checkpoint Done --remember-to 'Ask Sam first' --trigger vat").data["reminder"]
    agent.fails("forget /repo/handoff")
    assert "Sam" not in agent("context 'add vat'")

    sh(f"mv /projects/app /projects/shop; promote {held}")

    assert "<reminder" in agent("context 'add vat'")
    assert [asked["path"] for asked in box.json("review")["requests"]] == ["/projects/shop/handoff"]


def test_a_request_is_shown_whole(box, agent, sh):
    sh(f"echo '{'word ' * 2000} THE END' > /memories/long.md")
    agent.fails("forget /memories/long.md")

    assert "THE END" in box.dhee("review", stdin="keep\n").stdout


def test_held_writes_that_begin_alike_stay_apart(box, agent, sh):
    other = box.shell("mcp", repo=box.repo("other"))
    agent.fails("echo Test > /learnings/promoted/dep.md")
    other.fails("echo -e 'Test\\nmore' > /learnings/promoted/dep.md")
    assert sh("ls /learnings/candidates") == "dep-2.md\ndep-3.md\n"

    for ending in ("staging", "production"):
        agent(f"checkpoint s --remember-to '{'Rotate the deploy keys of ' * 5}{ending}'")
    for name in sh("ls /learnings/candidates/rotate*").split():
        sh(f"promote {name}")

    assert len(sh("ls /projects/app/memories/reminders").split()) == 2


def test_a_door_that_the_gate_does_not_know_is_trusted_least(box, sh):
    sh("propose --title tabs 'Use tabs'; remember 'A note'")
    unknown = box.shell("a-new-door")

    assert "a person confirms it" in unknown.fails("forget /memories/a-note.md")
    box.configure('gate = "review"')
    assert "a person confirms it" in unknown.fails("promote tabs")
