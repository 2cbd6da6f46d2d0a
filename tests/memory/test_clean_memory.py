import pytest

TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    "again",
    [
        "Use pnpm for the installs",
        "use pnpm for installs.",
        "We always use pnpm for installs!",
        "For installs, use pnpm",
    ],
)
def test_a_repeat_reinforces(box, sh, again):
    memory = box.python()
    first = memory.remember("Use pnpm for the installs")

    assert memory.remember(again) == first | {"result": "unchanged"}
    assert "said: 2 times" in sh(f"why {first['id']}")
    assert sh("cat /memories/*") == "Use pnpm for the installs\n"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use pnpm", "Don't use pnpm"),
        ("Always use tabs", "Never use tabs"),
        ("The port is 8080", "The port is 9090"),
        ("Use Python 3.11", "Use Python 3.1"),
        ("User prefers FastAPI over Flask", "User prefers Flask over FastAPI"),
        ("The API calls the worker", "The worker calls the API"),
        ("8 workers, 2 threads", "workers 2, threads 8"),
        ("The production database is Postgres", "The product database is Postgres"),
        ("The users table is partitioned", "The note table is partitioned"),
        ("lint, build, deploy", "deploy, lint, build"),
        ("Serve over http", "Serve over https"),
        ("We write C", "We write C++"),
        ("Pass -f to it", "Pass -F to it"),
        ("Take plan A", "Take plan"),
        ("Keep the cache on", "Keep the cache off"),
        ("端口是八千", "端口不是八千"),
    ],
)
def test_another_fact_stays_separate(box, one, other):
    memory = box.python()

    assert memory.remember(one)["id"] != memory.remember(other)["id"]


def test_a_file_is_never_merged_away_and_an_edited_note_is_no_repeat(sh):
    sh("echo Use pnpm > /memories/a.md; echo Use pnpm > /memories/b.md")
    sh("remember Use npm; echo other > /memories/use-npm.md")

    assert sh.path("remember Use npm") == "/memories/use-npm-2.md"
    assert len(sh("ls /memories").split()) == 4


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("API port is 8080", "API port is 9090", "API port"),
        ("Use tabs for indentation", "Use spaces for indentation", "tabs or spaces for indentation"),
        ("The database is MySQL", "The database is Postgres", "which database do we use"),
        ("Deploy on Fridays", "Never deploy on Fridays", "when to deploy"),
        ("The staging database is Postgres", "The staging database is MySQL", "which staging database"),
        ("We use Jest for the unit tests", "Actually we moved the unit tests to a new runner, Vitest", "unit tests"),
    ],
)
def test_a_correction_outranks_what_it_corrects(box, old, new, query):
    memory = box.python()
    memory.remember(old)
    memory.remember(new)
    assert [hit["memory"] for hit in memory.recall(query)] == [new, old]
    block = memory.context(query)["text"]
    assert block.index(f">{new}") < (block + f">{old}").index(f">{old}")

    memory.remember(old)
    if "Actually" not in new:
        assert memory.recall(query)[0]["memory"] == old


def test_a_newer_note_on_something_else_does_not_jump_the_queue(box):
    memory = box.python()
    memory.remember("The staging port is 8080")
    memory.remember("The production port is 9090")

    assert "8080" in memory.recall("staging port")[0]["memory"]


def test_superseding_hides_the_old_text_and_why_shows_it(sh):
    old = sh.path("remember 'API port is 8080'")

    new = sh.path(f"remember --supersedes {old} 'API port is 9090'")

    assert "8080" not in sh("recall API port; context 'which API port'; grep -r port /memories")
    assert "API port is 8080" in sh(f"why {new}")


def test_injected_text_is_never_stored_again(box, sh):
    memory = box.python()
    memory.remember("Deploy with make ship")
    block = memory.context("how do I deploy")["text"]
    log = sh("history")

    for _ in range(20):
        assert "own injected context" in sh.fails(f"remember <<'E'\n{block}\nE")
    assert "own injected context" in sh.fails(f"remember '{block.splitlines()[1]}'")
    assert sh("history") == log

    path = memory.record({"events": [{"role": "user", "text": f"{block}\nPlease go ahead"}]})["path"]
    assert "make ship" not in sh(f"cat {path}")


def test_captured_text_is_masked_going_in_and_a_file_going_out(box, sh):
    memory = box.python()
    memory.remember(f"The CI token is {TOKEN}")
    memory.checkpoint(f"Set {TOKEN}", what_worked=TOKEN, todos=[TOKEN], remember_to=TOKEN, trigger_keywords=[TOKEN])
    memory.record({"task": TOKEN, "events": [{"tool": "bash", "input": TOKEN, "output": TOKEN}]})
    assert not [file for file in box.data.iterdir() if b"a1b2a1b2" in box.run("cat", file, stdin=b"").stdout.lower()]

    sh(f"echo 'The deploy token is {TOKEN}' > /memories/own.md")

    assert TOKEN in sh("cat /memories/own.md")
    assert "The deploy token is [masked]" in sh("context 'what is the deploy token'")


def test_a_repeat_that_differs_in_a_final_s_may_be_a_correction(sh):
    path = sh.path("remember 'The table is named users'")

    assert sh.path("remember 'The table is named user'") == path

    assert sh(f"cat {path}") == "The table is named user\n" and "users" in sh(f"cat /history{path}/*")
