import pytest

LESSON = "Run the tests with bin/test; pytest is not installed"
QUESTION = "context 'how do I run the tests here'"


def test_candidate_is_withheld_until_promoted(sh):
    candidate = sh.path(f"propose '{LESSON}'")
    assert "bin/test" not in sh(QUESTION)
    assert sh("recall bin/test") == ""
    assert sh("recall --under /learnings/candidates bin/test").startswith(candidate)

    sh(f"promote {candidate}")

    assert "bin/test" in sh(QUESTION)
    assert sh("ls /learnings/candidates") == ""


@pytest.mark.parametrize("verb", ["reject", "archive"])
def test_a_retired_learning_leaves_context_at_once(sh, verb):
    sh(f"propose --title tests '{LESSON}'; promote tests")

    sh(f"{verb} tests --reason 'pytest works now'")

    assert "bin/test" not in sh(QUESTION)
    assert f"{verb} /learnings/" in sh("why tests") and "pytest works now" in sh("why tests")


@pytest.mark.parametrize(
    "how", ["mv /learnings/candidates/tests.md /learnings/promoted/", "cp /learnings/candidates/* /learnings/promoted"]
)
def test_moving_or_copying_promotes_the_same_learning(sh, how):
    uid = sh.run(f"propose --title tests '{LESSON}'").data["id"]

    sh(how)

    assert sh(f"why {uid}").startswith("/learnings/promoted/tests.md")
    assert sh("ls /learnings/candidates") == ""


def test_names_are_unique_across_the_states(sh):
    sh("propose --title tabs 'Use tabs'; reject tabs")

    assert sh.path("propose --title tabs 'Use tabs, really'") == "/learnings/candidates/tabs-2.md"
    assert "/learnings/rejected/tabs.md" in sh.fails("echo x > /learnings/candidates/tabs.md")


def test_a_promoted_skill_is_a_folder_under_skills(sh):
    sh("propose --kind skill --title 'Cut a release' 'Tag, build and upload'")
    sh("echo notes > /learnings/candidates/cut-a-release/more.md")

    assert sh.path("promote cut-a-release") == "/skills/cut-a-release"
    assert sh("ls /learnings/promoted/cut-a-release/") == "SKILL.md\nmore.md\n"
    assert "name: cut-a-release" in sh("cat /skills/cut-a-release/SKILL.md")


def test_scope_decides_who_sees_a_learning(box):
    here, there = box.shell(repo=box.repo("app")), box.shell(repo=box.repo("shop"))
    here(f"propose --title tests '{LESSON}'; promote tests")
    assert "bin/test" not in there(QUESTION)

    here("promote tests --scope workspace")

    assert "bin/test" in there(QUESTION)


def test_a_checkpoint_writes_the_handoff_an_episode_and_candidates(box):
    sh = box.shell(repo=box.repo())

    saved = sh.run("checkpoint 'Cart half done' --what-worked 'Seed first' --what-failed 'Mocks' --todo 'Add VAT'").data

    assert saved["path"] == "/projects/app/handoff/main/latest.md"
    assert "Cart half done" in sh("cat /handoff/latest.md") and "- Add VAT" in sh("cat /handoff/latest.md")
    assert len(saved["candidates"]) == 2
    assert saved["episode"] in sh(f"why {saved['candidates'][0]}")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("promote nothing-like-this", "no path, name or id"),
        ("promote /README.md", "not a stored document"),
        ("propose --kind heuristc x", "did you mean 'heuristic'"),
        ("propose ''", "empty"),
        ("promote", "X is missing"),
        ("mv /learnings/candidates /learnings/x", "fixed part"),
        ("rm -r /learnings", "fixed part"),
        ("checkpoint x --status done", "active, paused, completed"),
    ],
)
def test_bad_requests_are_explained_and_change_nothing(sh, line, complaint):
    assert complaint in sh.fails(line)
    assert sh("history") == ""
