"""Commands that go wrong, and leave the text that was there."""

import pytest

TEXT = "añb\ntwo\nthree\n"


@pytest.fixture(autouse=True)
def _a_note_and_a_link(box, sh):
    box.without_models()
    sh(f"echo -n '{TEXT}' > /memories/a.md; cd /memories; cp -r /search/three/01-a.md link.md")


@pytest.mark.parametrize(
    "line",
    [
        "cp -r /search/three/01-a.md a.md",
        "mv link.md a.md",
        "cp -n /dev/null a.md",
        "sed '2s//x/' a.md > a.md",
    ],
)
def test_the_file_stays(sh, line):
    sh.run(line)

    assert sh("cat a.md") == TEXT


def test_a_link_that_is_refused_takes_no_learning_with_it(sh):
    path = sh.path("propose Text")

    sh.fails(f"cp -r link.md {path}")

    assert sh(f"cat {path}") == "Text\n"


def test_the_lines_that_ctl_did_not_run_are_kept(sh):
    sh.fails("echo 'remembr one\nremember second' > /ctl")

    assert "remember second" in sh("cat /errors")


def test_an_empty_match_splits_no_character(sh):
    assert sh("sed -n '1s/é*/-/gp' a.md") == "-a-ñ-b-\n"


def test_anything_can_be_written_to_null(sh):
    assert sh("cp a.md /dev/null; sort -o /dev/null a.md") == ""
