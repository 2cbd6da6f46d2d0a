import json

import pytest

from dhee.integrations import git
from dhee.integrations.mcp.memory_tools import MemoryTools


def project_of(box, folder):
    return box.shell(repo=folder).path("remember a note").split("/")[2]


def test_worktrees_and_subfolders_are_one_project(box):
    app = box.repo()
    (app / "src/deep").mkdir(parents=True)
    box.run("git", "worktree", "add", "-b", "fix/cart", box.home / "other", cwd=app)

    assert {project_of(box, folder) for folder in (app, app / "src/deep", box.home / "other")} == {"app"}
    assert box.shell(repo=box.home / "other").path("checkpoint x") == "/projects/app/handoff/fix%2Fcart/latest.md"


def test_adding_a_remote_or_moving_the_clone_orphans_nothing(box):
    app = box.repo()
    project_of(box, app)
    box.run("git", "remote", "add", "origin", "git@example.com:Team/App.git", cwd=app)

    assert project_of(box, app.rename(box.home / "moved")) == "app"
    assert project_of(box, box.repo("second-clone", "https://user:pw@example.com/team/app")) == "app"


def test_two_folders_of_one_name_are_two_projects_on_every_surface(box):
    first, second = box.shell(repo=box.repo("a/app")), box.shell(repo=box.repo("b/app"))
    first("remember 'The API port is 8080'; checkpoint 'first port work'")
    second("remember 'The API port is 9090'; checkpoint 'second port work'")
    first("remember --global 'An API port must be above 1024'")

    for line in (
        "recall API port",
        "context 'which API port is it'",
        "cat /search/'API port'/*",
        "cat /context/'the API port'",
    ):
        assert "8080" in first(line) and "9090" not in first(line) and "1024" in first(line), line
    assert "second" not in first("cat /handoff/latest.md")
    assert first("ls /projects") == "app\napp-2\n"

    repo, question = box.home / "a/app", "which API port is it"
    prompt = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(repo), "prompt": question})
    tools = {tool.__name__: tool for tool in MemoryTools(box.shell("mcp").access).every()}
    for told in (
        str(box.python(repo=repo).recall(question)),
        box.dhee("recall", question, cwd=repo).stdout,
        tools["recall"](query=question, repo=str(repo)),
        box.run("dhee-hook", "codex", stdin=prompt).stdout,
    ):
        assert "8080" in told and "9090" not in told, told


def test_outside_a_project_search_sees_all_and_context_only_what_is_global(box, sh):
    box.shell(repo=box.repo())("remember 'The API port is 8080'; checkpoint 'port work'")

    assert "8080" in sh("recall API port")
    assert sh("context 'which API port is it'") == ""
    assert "Handoff: app" in sh("cat /handoff/latest.md")
    assert "outside a git repository" in sh.fails("ls /repo/memories")


def test_looking_makes_no_project(box):
    sh = box.shell(repo=box.repo())

    sh("ls /repo/ /handoff/; recall x; context anything; grep -r Dhee /")

    assert sh("ls /projects") == sh("history") == ""


def test_mv_renames_a_project(box):
    sh = box.shell(repo=box.repo())
    sh("remember a note; mv /projects/app /projects/shop")

    assert sh.path("remember another") == "/projects/shop/memories/another.md"
    assert sh("ls /repo/memories") == "a-note.md\nanother.md\n"
    assert "try 'global-2'" in sh.fails("mv -T /projects/shop /projects/global")


def test_each_branch_has_its_own_handoff(box):
    app = box.repo()
    sh = box.shell(repo=app)
    sh("checkpoint 'on main'; checkpoint 'on main again'")
    box.run("git", "switch", "-qc", "feature", cwd=app)
    sh("echo 'on the feature' > /handoff/latest.md")

    assert sh("cat /handoff/latest.md") == "on the feature\n"
    box.run("git", "switch", "-q", "main", cwd=app)
    assert "on main again" in sh("cat /handoff/latest.md")
    assert len(sh("ls /handoff/recent").split()) == 2


@pytest.mark.parametrize(
    "url", ["git@Example.com:a/b.git", "ssh://git@example.com:22/a/b", "https://u:p%40w@example.com/a/b.git/"]
)
def test_remotes_have_one_spelling_and_no_password(url):
    assert git.normalise(url) == "example.com/a/b"


def test_two_apps_from_one_template_are_two_projects(box):
    for name in ("one", "two"):
        repo = box.repo(name, remote="https://example.com/template")
        box.shell(repo=repo)(f"remember 'Begun as {name}'")
        box.run("git", "remote", "set-url", "origin", f"https://example.com/{name}", cwd=repo)
        box.shell(repo=repo)(f"remember 'Now called {name}'")

    assert box.shell(repo=repo)("cat /repo/memories/*") == "Begun as two\nNow called two\n"


def test_git_config_says_which_project_a_clone_is(box):
    one, two = (box.repo(name, remote="https://example.com/app") for name in ("one", "two"))
    three = box.repo("three", remote="https://example.com/other")
    box.shell(repo=one)("remember 'Of one'")
    box.shell(repo=two)("remember 'Of both'")

    box.run("git", "config", "dhee.project", "c#-fork", cwd=two)
    box.run("git", "config", "dhee.project", "one", cwd=three)
    box.shell(repo=two)("remember 'Of the fork'; mv '/projects/c#-fork' /projects/renamed")

    assert box.shell(repo=two)("cat /repo/memories/*") == "Of the fork\n"
    assert "Of one" in box.shell(repo=box.repo("fresh", remote="https://example.com/app"))("cat /repo/memories/*")
    assert (
        box.shell(repo=three)("cat /repo/memories/*")
        == box.shell(repo=one)("cat /repo/memories/*")
        == "Of both\nOf one\n"
    )


def test_a_lesson_does_not_take_over_another_projects_candidate(box):
    one, two = (box.shell(repo=box.repo(name)) for name in ("one", "two"))
    one("propose --title deploy 'With care'")

    assert "of another project" in two.fails("echo 'By force' > /learnings/promoted/deploy.md")
    two("cp /learnings/candidates/deploy.md /learnings/promoted/")

    assert "project: one" in one("why deploy") and "With care" in one("cat /learnings/promoted/deploy.md")


def test_a_lesson_that_is_put_aside_and_back_is_the_same_lesson(box, sh):
    box.shell(repo=box.repo())("propose --title x Text; promote x; feedback x good")
    before = sh.run("why x").data

    sh("cd /learnings/promoted; mv x.md x.md.bak; mv x.md.bak x.md")

    assert sh.run("why x").data["facts"].items() >= {key: before["facts"][key] for key in ("id", "project")}.items()


def test_only_what_is_global_supersedes_what_is_global(box, sh):
    old, app = sh.path("remember 'Use tabs'"), box.shell(repo=box.repo())

    assert "must be global" in app.fails(f"remember --supersedes {old} 'Use spaces'")
    app(f"remember --global --supersedes {old} 'Use spaces'")

    assert sh("cat /memories/*") == "Use spaces\n"


def test_a_lesson_that_is_put_back_displaces_no_candidate(box):
    one, two = (box.shell(repo=box.repo(name)) for name in ("one", "two"))
    one("propose --title z One; promote z; cd /learnings/promoted; mv z.md z.md.bak")
    two("propose --title z Two")

    assert "the name is taken" in one.fails("mv z.md.bak z.md")
