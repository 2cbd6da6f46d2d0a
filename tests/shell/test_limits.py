"""What would take gigabytes or minutes is refused by name, in a process that has far less."""

import re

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


LOOP, NO_LOOP = "a loop goes round too often", "it does too much with each line"


@pytest.fixture
def long_log(box, sh):
    box.without_models()
    text = b"".join(b"line %d of the long log\n" % number for number in range(50_000))
    assert sh.shell.execute("cd /memories; cat > log.txt", lambda: text).exit_code == 0
    return text


@pytest.mark.parametrize(
    ("script", "cause", "last_line"),
    [
        (f"s/.*/{'x' * 900}/;:a;s/x//;ta", LOOP, 500),
        ("${:a;ba}", LOOP, 50_000),
        (":a;N;$!ba;:b;bb", LOOP, 50_000),
        ("h;" * 5000, NO_LOOP, 500),
        (":a;s/o/0/;ta;" + "h;" * 5000, NO_LOOP, 500),
        ("s/.*/&&/;" * 13 + "s/./&/g;" * 100, NO_LOOP, 1),
    ],
    ids=["short loops", "loop at the end", "loop over all", "many commands", "and a small loop", "many matches"],
)
def test_sed_has_one_limit_on_the_whole_run(sh, long_log, script, cause, last_line):
    result = sh.shell.execute(f"sed -i '{script}' log.txt")

    message = result.stderr.decode()
    assert result.exit_code == 1
    assert "over the limit of 1,500,000 steps and 16 for each byte of input" in message
    assert cause in message
    assert int(re.search(r"at line ([\d,]+)", message)[1].replace(",", "")) <= last_line
    assert sh.shell.execute("cat log.txt").stdout == long_log


def test_the_files_of_one_sed_share_its_limit(sh):
    sh(f"echo {'x' * 500} > /memories/a.txt")
    line = "sed -s ':a;s/x//;ta;" + "h;" * 20_000 + "'"

    assert sh(f"{line} /memories/a.txt") == "\n"
    assert b"over the limit" in sh.shell.execute(line + " /memories/a.txt" * 200).stderr


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("s/./X/g", lambda text: re.sub(rb".", b"X", text)),
        (r":a;N;$!ba;s/\n/,/g", lambda text: text[:-1].replace(b"\n", b",") + b"\n"),
        (":a;s/o/0/;ta", lambda text: text.replace(b"o", b"0")),
        ("s/absent/x/;" * 30, lambda text: text),
    ],
    ids=["every character", "the whole file", "a loop on each line", "thirty commands"],
)
def test_an_ordinary_sed_script_goes_through_a_large_file(sh, long_log, script, expected):
    assert sh.shell.execute(f"sed '{script}' log.txt").stdout == expected(long_log)


@pytest.mark.parametrize("command", ["sort", "sort -V", "diff /README.md"])
def test_too_many_lines_to_hold(box, command):
    pointer = box.json("exec", "--", "seq", "6000000")["path"]

    assert "over the limit of" in box.bash(LIMITED, stdin=f"{command} {pointer}", code=2).stderr
