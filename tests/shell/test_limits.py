"""What would take gigabytes or minutes is refused by name, in a process that has far less."""

import pytest

LIMITED = "ulimit -v 700000; exec timeout 60 dhee shell"


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("echo " + "{1..9999} " * 3000, "braces make over 100,000"),
        ("echo {1..9999} > /dev/null; " * 1000, "braces make over 100,000"),
        ("echo " + "{1..9999}" * 3000, "braces make over 10,000"),
        ("echo \"echo a | sed ':x;s/.*/&&/;bx'\" > /ctl", "grown over the limit"),
        ("echo a | sed ':x;s/./&&/g;bx'", "grown over the limit"),
        ("echo a | sed ':x;H;G;bx'", "grown over the limit"),
        ("echo {1..9999} | sed ':x;p;bx' > /dev/null", "prints over the limit"),
    ],
    ids=range(7),
)
def test_a_line_that_would_run_away(box, line, named):
    assert named in box.bash(LIMITED, stdin=line, code=None).stderr


@pytest.mark.parametrize("command", ["sort", "sort -V", "diff /README.md"])
def test_too_many_lines_to_hold(box, command):
    pointer = box.json("exec", "--", "seq", "6000000")["path"]

    assert "over the limit of" in box.bash(LIMITED, stdin=f"{command} {pointer}", code=2).stderr
