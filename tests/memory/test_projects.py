import pytest

from dhee.integrations import git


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
