"""`forget` reaches what was made of a thing, and says what stays."""

import pytest
from agents import Agent
from episodes import ran, record, said

from dhee.store.host_files import alone


@pytest.fixture
def app(box):
    box.without_models()
    return box.repo()


def stored_bytes(box):
    return b"".join(box.run("cat", file, stdin=b"").stdout for file in box.data.rglob("*") if file.is_file())


def converse(box, folder, session, prompt):
    agent = Agent(box, folder, session=session)
    agent.ask(prompt)
    agent.run("git status --short --branch --untracked-files=all", "nothing to commit, working tree clean")
    agent.stop("All of the tests pass now, and nothing is left to do.")
    return agent


def test_a_project_goes_with_all_that_belongs_to_it(box, app, sh):
    other = box.repo("other")
    converse(box, other, "other", "Paint the barn")
    converse(box, app, "one", "Feed the quokka").ask("The quokka is still hungry")
    Agent(box, app, session="two").ask("A quokka that has not stopped yet")
    (app / "CLAUDE.md").write_text("Brush the quokka\n")
    box.dhee("ingest", cwd=app)
    box.dhee("exec", "--", "echo", "quokka", cwd=app)
    own = box.shell(repo=app)
    own("remember 'quokka note'; propose 'quokka lesson'; propose --kind skill 'quokka skill'; promote quokka-skill")
    own("propose --title wide 'Be kind to animals'; promote wide --scope global")

    gone = sh.run("forget /projects/app")

    assert b"quokka" not in stored_bytes(box) and sh("ls /router/ptr /artifacts /skills").split() == [
        "/artifacts:",
        "/router/ptr:",
        "/skills:",
    ]
    assert gone.data["stays"][0].startswith("/learnings/promoted/wide.md") and gone.data["stays"][0] in gone.stdout
    assert "Paint the barn" in sh("cat /episodes/*/*") and "Paint the barn" in sh(
        "cat /projects/other/handoff/main/*.md"
    )


def test_an_episode_goes_with_its_own_versions_of_the_handoff(box, app):
    sh = box.shell(repo=app)
    converse(box, app, "one", "Paint the barn")
    converse(box, app, "two", "Feed the quokka")
    converse(box, app, "two", "Brush the quokka")

    sh("forget /episodes/*/feed-the-quokka.md")

    assert b"quokka" not in stored_bytes(box) and "Task: Paint the barn" in sh("cat /handoff/latest.md")
    sh("forget /episodes/*/paint-the-barn.md")
    assert b"barn" not in stored_bytes(box) and not sh.run("cat /handoff/latest.md").ok


def test_a_checkpoint_goes_with_its_handoff_and_its_candidate_is_named(box, app):
    sh = box.shell(repo=app)
    saved = sh.run("checkpoint 'Feed the quokka' --what-worked 'Small steps'").data

    gone = sh.run(f"forget {saved['episode']}").data

    assert saved["path"] in gone["forgotten"] and b"quokka" not in stored_bytes(box)
    assert gone["stays"] == [f"{saved['candidates'][0]} was made from it, and stays"]


def test_only_what_really_quotes_an_episode_is_named(box, app, sh):
    for number in range(4):
        converse(box, app, str(number), f"Chore number {number} of today")
    converse(box, app, "own", "Feed the quokka in the barn")
    quoting = record(box, app, said("Yesterday I asked: Feed the quokka in the barn"), ran("ls"))
    running = Agent(box, app, session="running")
    running.run("git status --short --branch --untracked-files=all")

    assert sh.run("forget /episodes/*/feed-*").data["quoted_in"] == [quoting]

    running.stop()
    assert "[forgotten]" not in sh("cat /episodes/*/*")


def test_the_copy_that_a_restore_kept_is_reached_too(box, sh):
    sh("remember 'The quokka plan'; remember 'Another note'")
    box.dhee("backup", box.home / "backup.db")
    kept = box.json("restore", box.home / "backup.db")["previous"]
    (damaged := box.data / "before-restore-damaged.db").write_text("ruined " * 1000)

    stays = box.json("forget", "the-quokka-plan")["stays"]

    assert b"quokka" not in stored_bytes(box) and len(stays) == 1 and str(damaged) in stays[0]
    box.dhee("restore", kept)
    assert sh("cat /memories/*") == "Another note\n"


def test_doctor_clears_what_a_killed_restore_left_but_not_a_running_ones_files(box, sh):
    sh("remember 'A note'")
    box.bash("mkdir tmpk3x9; cp dhee.db tmpk3x9/staged.db; touch before-restore-1.db.77.partial", cwd=box.data)
    with alone(str(box.data / "restore.lock")):
        box.dhee("doctor", "--fix")
    assert "tmpk3x9" in box.dhee("doctor", code=1).stdout

    box.dhee("doctor", "--fix")

    assert not [*box.data.glob("tmp*"), *box.data.glob("*.partial")]


def test_an_episode_takes_its_raw_output_with_it_and_no_other(box, app, sh):
    agent = Agent(box, app)
    agent.ask("Why is the export slow?")
    agent.run("make export", "".join(f"row {number} of the wombat ledger\n" for number in range(3000)))
    agent.stop()
    [own] = sh("ls /router/ptr").split()
    other = box.json("exec", "--", "seq", "5000", cwd=app)["path"]

    told = sh(f"forget {sh.path('find /episodes -type f')}")

    assert f"forgot /router/ptr/{own}" in told
    assert sh("ls /router/ptr").split() == [other.rpartition("/")[2]]


def test_what_was_moved_out_of_a_project_is_named_as_staying(box, app):
    sh = box.shell(repo=app)
    sh("echo 'The barn is red' > /repo/memories/barn.md; mv /repo/memories/barn.md /memories/; rm /memories/barn.md")
    sh("remember 'The fence is white'")

    assert "/memories/barn.md (in its history) was moved out of it, and stays" in sh("forget /projects/app")


def test_another_conversations_output_of_the_same_command_stays(box, app, sh):
    agents = {animal: Agent(box, app, session=animal) for animal in ("wombat", "quokka")}
    for animal, agent in agents.items():
        agent.ask(f"Export the {animal} ledger")
    for animal, agent in agents.items():
        agent.run("make export", "".join(f"row {number} of the {animal} ledger\n" for number in range(3000)))
    for agent in agents.values():
        agent.stop()

    told = sh("forget /episodes/*/export-the-wombat-ledger.md")

    [left] = sh("ls /router/ptr").split()
    assert "quokka" in sh(f"head -1 /router/ptr/{left}") and f"{left} has the same command and time" in told


def test_another_projects_checkpoint_with_the_same_words_stays(box, app):
    own, other = box.shell(repo=app), box.shell(repo=box.repo("other"))
    saved = own.run("checkpoint 'Half done'").data
    other("checkpoint 'Half done'")

    own(f"forget {saved['episode']}")

    assert "Half done" in other("cat /handoff/latest.md") and not own.run("cat /handoff/latest.md").ok
