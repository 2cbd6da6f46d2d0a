"""Ordinary tools on the mount."""

import errno
import os
import subprocess
import sys

import pytest

VIM = "vim -u NONE -N -i NONE -es -c 'set backupcopy={} writebackup swapfile' -c 's/old/new/' -c wq f.md"
SAVES = {
    "redirect": "echo new text > f.md",
    "group": "{ printf 'new '; /bin/echo text; } > f.md",
    "tee": "echo new text | tee f.md",
    "sed": "sed -i s/old/new/ f.md",
    "perl": "perl -pi -e s/old/new/ f.md",
    "patch": "diff -u f.md ~/new | patch f.md",
    "any temporary name": "echo new text > f.md.31415 && mv f.md.31415 f.md",
    "vim": VIM.format("no"),
    "vim in place": VIM.format("yes"),
    "cp": "cp ~/new f.md",
    "mv in": "mv ~/new f.md",
    "rsync": "rsync -aI ~/new f.md",
    "rename": "echo new text > f.md.tmp && mv f.md.tmp f.md",
    "python": f"""{sys.executable} -c 'import os, tempfile
file, name = tempfile.mkstemp(dir="."); os.write(file, b"new text\\n"); os.close(file); os.replace(name, "f.md")'""",
    "node": """node -e 'require("fs").writeFileSync("f.md", "new text\\n")'""",
}


def test_every_save_keeps_the_identity_and_is_one_revision(box, sh, mount):
    for number, (tool, line) in enumerate(SAVES.items()):
        for folder in (f"/memories/{number}", f"/learnings/candidates/skill-{number}"):
            (box.home / "new").write_text("new text\n")
            sh(f"mkdir {folder}; cd {folder}; echo old text > f.md")
            before = sh.run("why f.md").data

            box.bash(line, cwd=f"{mount}{folder}")

            after = sh.run("why f.md").data
            assert sh("ls -A") == "f.md\n" and sh("cat f.md") == "new text\n", tool
            assert after["facts"]["id"] == before["facts"]["id"] and len(after["history"]) == 2, tool
            assert {change["path"] for change in sh.run("history .").data["history"]} == {folder, f"{folder}/f.md"}, (
                tool
            )


def test_a_refused_save_keeps_the_old_text_and_leaves_the_new_in_errors(box, sh, mount):
    box.configure('gate = "review"')
    for tool, line in SAVES.items():
        (box.home / "new").write_text("new text\n")
        sh("echo old text > /learnings/promoted/f.md")
        sh.access.db.run("DELETE FROM refusals")

        done = box.bash(line, cwd=mount / "learnings/promoted", code=None)

        assert done.returncode, tool
        assert (mount / "learnings/promoted/f.md").read_text() == "old text\n", tool
        errors = (mount / "errors").read_text()
        assert "dhee review" in errors and "    new text\n" in errors, tool


def test_scratch_files_never_become_memories(box, sh, mount):
    for name in (".f.md.swp", "f.md~", "4913", ".#f.md", "f.md.tmp"):
        (mount / "memories" / name).write_text("quokka")
        assert (mount / "memories" / name).read_text() == "quokka"

    assert sh("recall quokka") == sh("history") == ""


def test_a_backup_copy_is_not_searched_but_can_be_brought_back(box, sh, mount):
    sh("mkdir /memories/a; echo quokka > /memories/a/f.md")
    before = sh.run("why /memories/a/f.md").data["facts"]["id"]
    box.bash("sed -i.bak s/quokka/wombat/ f.md", cwd=mount / "memories/a")
    assert sh.run("why /memories/a/f.md").data["facts"]["id"] == before
    assert "f.md.bak" not in sh("recall quokka")

    sh("rm -r /memories/a; undo /memories/a")

    assert sh("cat /memories/a/f.md.bak") == "quokka\n"


def test_forget_leaves_nothing_in_the_log_while_the_daemon_reads(box, mount):
    for number in range(10):
        box.bash(f"echo old emu{number}xyz > f; perl -pi -e s/old/new/ f; dhee forget f", cwd=mount / "memories")
        assert not [
            file for file in box.data.glob("dhee.db*") if b"emu%dxyz" % number in box.run("cat", file, stdin=b"").stdout
        ]


def test_trees_go_in_and_out_whole(box, mount):
    source = box.home / "source"
    (source / "deep/er").mkdir(parents=True)
    (source / "empty-folder").mkdir()
    (source / "empty").touch()
    (source / "deep/naïve 名前.md").write_bytes(b"\xef\xbb\xbfno newline\r\nat the end")
    (source / "deep/er/bytes").write_bytes(os.urandom(700_000))
    (source / "deep/er/bytes").chmod(0o755)
    (source / "link").symlink_to("deep/er/bytes")

    box.bash(
        """set -e; m=~/dhee/memories
        cp -r source $m/cp; rsync -a source/ $m/rsync; mkdir $m/tar; tar cf - -C source . | tar xf - -C $m/tar
        cp -a source moving; mv moving $m/mv; mv $m/mv out; tar cf packed.tar -C $m cp; tar xf packed.tar
        for copy in $m/cp $m/rsync $m/tar out cp; do diff -r --no-dereference source $copy; done"""
    )

    assert box.bash("rsync -ai source/ ~/dhee/memories/rsync").stdout == ""
    assert sorted(os.listdir(mount / "memories")) == ["cp", "rsync", "tar"]


def test_every_reader_gets_a_computed_file_whole(box, sh, mount):
    pointer = box.json("exec", "--", "seq", "300000")["path"]
    sh("remember 'Deploy with make ship'")
    readers = [
        'cat "$0" > out',
        'cp "$0" out',
        'rsync -L "$0" out',
        'tail -n +1 "$0" > out',
        'tar chf - "$0" | tar xOf - > out',
        f"""{sys.executable} -c 'import shutil, sys; shutil.copyfile(sys.argv[1], "out")' "$0" """,
        """node -e 'fs = require("fs"); fs.writeFileSync("out", fs.readFileSync(process.argv[1]))' "$0" """,
    ]

    for path in (pointer, "/context/how do I deploy", "/why/memories/deploy-with-make-ship.md", "/README.md"):
        expected = sh(f"cat '{path}'")
        assert expected
        for reader in readers:
            box.run("bash", "-c", f"rm -f out; {reader}", f"{mount}{path}")
            assert (box.home / "out").read_text() == expected, (path, reader)


def test_searching_the_whole_tree_meets_each_document_once_and_changes_nothing(box, sh, mount):
    app = box.repo()
    box.dhee("shell", "propose --kind skill quokka; promote quokka; remember quokka; snapshot", cwd=app)
    box.dhee("exec", "--", "echo", "quokka", cwd=app)
    log = sh("history")

    for line in ("grep -rl quokka ~/dhee", "rg -l quokka ~/dhee", "find ~/dhee -type f | xargs grep -l quokka"):
        found = sorted(box.bash(line, cwd=app).stdout.split())
        assert found == [f"{mount}/projects/app/memories/quokka.md", f"{mount}/skills/quokka/SKILL.md"], line
    assert sh("history") == log


def test_tail_follows_what_another_door_appends(sh, mount):
    sh("echo first > /memories/log")
    with subprocess.Popen(["timeout", "60", "tail", "-f", mount / "memories/log"], stdout=subprocess.PIPE) as tail:
        assert tail.stdout.readline() == b"first\n"
        sh("echo second >> /memories/log")
        assert tail.stdout.readline() == b"second\n"
        tail.terminate()


def test_an_append_never_overwrites_another_doors_line(sh, mount):
    sh("echo one > /memories/log")
    with open(mount / "memories/log", "a") as log:
        sh("echo two >> /memories/log")
        log.write("three\n")

    assert sh("cat /memories/log") == "one\ntwo\nthree\n"


def test_each_caller_sees_its_own_project(box, mount):
    for name in ("app", "shop"):
        box.bash(
            f"echo {name} fact > ~/dhee/repo/memories/n.md; echo {name} work > ~/dhee/handoff/latest.md",
            cwd=box.repo(name),
        )

    for name in ("app", "shop"):
        line = "cat ~/dhee/repo/memories/n.md ~/dhee/handoff/latest.md ~/dhee/search/fact/01-*"
        for cwd in (box.home / name, mount / "projects" / name):
            assert box.bash(line, cwd=cwd).stdout == f"{name} fact\n{name} work\n{name} fact\n"
    assert box.dhee("remember", "inside", cwd=mount / "projects/app").stdout == "/projects/app/memories/inside.md\n"
    assert box.bash("test -e ~/dhee/repo", code=None).returncode == 1


def test_ctl_runs_verbs_as_the_writer(box, sh, mount):
    box.bash("printf 'propose one\\npromote one\\n' > ~/dhee/ctl", cwd=box.repo(), env={"DHEE_AGENT_ID": "codex"})

    assert "by codex through mount" in sh("why /learnings/promoted/one.md") and "project: app" in sh("why one")
    assert box.bash("echo 'promote nothing' > ~/dhee/ctl", code=1)
    assert "promote nothing" in (mount / "errors").read_text()


def test_rm_r_on_the_mount_is_one_step_to_undo(box, sh, mount):
    sh("mkdir -p /memories/a/b; echo 1 > /memories/a/b/f; echo 2 > /memories/a/g; snapshot before")
    box.bash("rm -r ~/dhee/memories/a")

    sh("undo /memories/a")

    assert box.bash("diff -r ~/dhee/snapshots/before/memories ~/dhee/memories").stdout == ""


def test_a_refusal_has_a_fitting_errno(sh, mount):
    sh("checkpoint work; snapshot s; echo x > /memories/note")
    [episode] = (mount / "episodes").glob("*/*")
    attempts = [
        (errno.EPERM, lambda: (mount / "memories").rmdir()),
        (errno.EPERM, lambda: (mount / "skills").rename(mount / "other")),
        (errno.EPERM, lambda: (mount / "memories/note").rename(mount / "episodes/note")),
        (errno.EPERM, lambda: episode.write_text("rewritten")),
        (errno.EPERM, lambda: (mount / "new").mkdir()),
        (errno.EROFS, lambda: (mount / "snapshots/s/memories/f").write_text("x")),
        (errno.EINVAL, lambda: (mount / "learnings/candidates/a.md").write_bytes(bytes(range(256)))),
        (errno.EFBIG, lambda: (mount / "memories/note").write_bytes(b"x" * ((16 << 20) + 1))),
        (errno.ENAMETOOLONG, lambda: (mount / "memories").joinpath(*"d" * 65).mkdir(parents=True)),
        (errno.EILSEQ, lambda: (mount / "memories/caf\udce9").touch()),
        (errno.EILSEQ, lambda: (mount / "memories/note").rename(mount / "memories/caf\udce9")),
        (errno.EILSEQ, lambda: (mount / "memories/caf\udce9").mkdir()),
        (errno.ENOENT, lambda: (mount / "search/.git").stat()),
    ]

    for number, (code, attempt) in enumerate(attempts):
        with pytest.raises(OSError) as raised:
            attempt()
        assert raised.value.errno == code, number
    assert (mount / "memories/note").read_text() == "x\n"


def test_an_open_file_outlives_its_name(sh, mount):
    sh("echo kept > /memories/f")
    with open(mount / "memories/f") as file:
        (mount / "memories/f").unlink()
        assert file.read() == "kept\n"


def test_a_refused_removal_leaves_an_open_file_as_it_was(sh, mount):
    sh("echo old > /memories/f; snapshot s; echo new > /memories/g")
    with open(mount / "memories/f") as file:
        with pytest.raises(PermissionError):
            (mount / "learnings/candidates").joinpath("../../README.md").rename(mount / "memories/f")
        sh("echo changed > /memories/f")
        assert (mount / "memories/f").read_text() == file.read() == "changed\n"


def test_a_file_that_is_held_open_loses_no_other_doors_line(box, mount):
    path, sh = mount / "memories/log.md", box.shell()
    sh("echo old > /memories/log.md")
    emptied = "until [ -z \"$(dhee shell 'cat /memories/log.md')\" ]; do :; done"

    box.run("timeout", "30", "bash", "-c", f"exec 3>>{path}; : > {path}; {emptied}; dhee shell 'echo one >> {path}'")
    assert sh("cat /memories/log.md") == "one\n"

    append = "os.system('dhee shell \"echo two >> /memories/log.md\"')"
    program = f"import os; f = os.open('{path}', os.O_RDWR); os.pwrite(f, b'O', 0); {append}; os.close(f)"
    box.run("timeout", "30", sys.executable, "-c", program)
    assert sh("cat /memories/log.md") == "One\ntwo\n"
