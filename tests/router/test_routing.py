import os
import re
import signal
import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dhee.router import outputs
from dhee.router.digests import digest
from dhee.router.digests.classes import runs
from dhee.router.digests.output import Output
from dhee.router.spool import Spool
from dhee.store.text import count_tokens

FRAME = digest.Frame("exit 1", "B-0123456789", "~/dhee/router/ptr/B-0123456789")
STEPS = "".join(f"step {name} is ready\n" for name in (f"{a}{b}" for a in "abcdefghijklmnop" for b in "qrstuvwxyz"))


def quoted(text):
    return {int(number): line for number, line in re.findall(r"(?m)^(\d+): (.*)", text)}


def raw(box, routed):
    return box.dhee("shell", f"cat {routed['path']}", stdin=b"").stdout


def is_running(process):
    return os.path.exists(f"/proc/{process}/cwd")


def test_a_digest_opens_with_the_exit_quotes_numbered_lines_and_ends_with_a_way_that_works(box):
    output = f"{STEPS}ld: cannot find -lquokka\nerror: linking failed\n{STEPS}"

    text = box.dhee("digest", "--exit-code", "2", stdin=output).stdout

    assert text.startswith("exit 2\n") and count_tokens(text) <= 300
    assert "ld: cannot find -lquokka" in text
    assert all(output.splitlines()[number - 1] == line for number, line in quoted(text).items())
    left_out, way = re.fullmatch(r"(\d+) of 322 lines left out: (.*)", text.splitlines()[-1]).groups()
    assert int(left_out) == 322 - len(quoted(text))
    assert box.bash(way).stdout == output


def test_when_mounted_the_way_is_the_file(box, mount):
    way = box.dhee("exec", "--", "seq", "9000").stdout.split()[-1]

    assert way.startswith("~/dhee/router/ptr/B-")
    assert box.bash(f"sed -n 4321p {way}").stdout == "4321\n"


def test_small_output_passes_whole_and_a_failure_is_never_green(box):
    assert box.dhee("exec", "--", "printf", "a\\n\\n  b\\n").stdout.split("\n", 1)[1] == "a\n\n  b\n"
    assert box.dhee("exec", "--", "echo 5 passed; exit 1", code=1).stdout.startswith("exit 1")
    assert box.dhee("digest", stdin="x" * 1198).stdout == "x" * 1198 + "\n"


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [b"error: x\n", b"\xff\0", "시".encode(), b"\x1b[31m", b"\r", b"a,b\n", b"{", b"x" * 500, b"# h\n"]
        )
        | st.binary(max_size=20),
        max_size=200,
    ).map(b"".join),
    st.integers(10, 400),
    st.sampled_from([None, 0, 1]),
)
def test_any_bytes_give_valid_text_within_any_budget(data, budget, code):
    made = digest.Digester(Output(lambda: [data], len(data), exit_code=code), FRAME).within(budget)

    assert count_tokens(made.text + "\n") <= budget and made.kind != "text"
    assert made.text.encode() == made.text.encode(errors="replace") and "\0" not in made.text


@pytest.mark.parametrize(
    "program", ["'시'.encode() * 50000", "b'a\\377\\0b'", "b'x' * 5_000_000", "bytes(range(256)) * 9000"]
)
def test_odd_output_keeps_its_exact_bytes_and_exit_code(box, program):
    routed = box.json(
        "exec", "--", sys.executable, "-c", f"import sys; sys.stdout.buffer.write({program}); sys.exit(3)", code=3
    )

    assert routed["digest"].startswith("exit 3") and routed["ptr"] in routed["digest"] and routed["tokens"] <= 300
    assert raw(box, routed) == eval(program)


def test_a_fault_in_a_class_falls_back_to_head_and_tail(monkeypatch):
    monkeypatch.setattr(runs, "read", lambda output: 1 / 0)

    lines = quoted(digest.Digester(Output(lambda: [STEPS.encode()], len(STEPS)), FRAME).within(100).text)

    assert 1 in lines and 160 in lines and 80 not in lines


def test_a_failure_in_the_middle_of_a_huge_log_is_found_with_its_true_line_number(box):
    half = STEPS * 1500

    text = box.dhee(
        "digest", "--exit-code", "1", stdin=f"{half}src/cart.c:12:3: error: unknown type name 'money'\n{half}"
    ).stdout

    assert quoted(text)[160 * 1500 + 1] == "src/cart.c:12:3: error: unknown type name 'money'"


def test_a_secret_is_masked_in_the_digest_and_kept_behind_the_pointer(box):
    secret = "ghp_" + "a1B2" * 9
    for padding in ("", STEPS):
        routed = box.json("digest", "--exit-code", "1", stdin=f"{padding}error: bad token {secret}\n")
        assert "bad token [masked]" in routed["digest"]
        assert secret.encode() in raw(box, routed)


def test_past_the_limit_the_head_and_tail_are_kept_and_the_gap_is_marked():
    data = bytes(range(250)) * 4
    with Spool(kept=100) as spool:
        for start in range(0, len(data), 37):
            spool.write(data[start : start + 37])
        kept = b"".join(spool.blocks())
        assert kept == data[:50] + b"\n[dhee: 900 bytes are left out here]\n" + data[-50:]
        assert spool.size == len(kept)


def test_a_time_out_ends_the_whole_group_and_digests_what_there_is(box):
    script = "trap '' TERM; sleep 600 & echo $!; wait"

    status, child = box.dhee("exec", "--timeout", "0.5", "--", script, code=124).stdout.splitlines()

    assert status.startswith("exit 124 (timed out after 0.5 s)")
    assert not is_running(child)


def test_an_interrupt_does_too(box):
    argv = ["dhee", "exec", "--", "echo $$; touch started; exec sleep 600"]
    with subprocess.Popen(argv, env=box.env, cwd=box.home, stdout=subprocess.PIPE, text=True) as running:
        while not (box.home / "started").exists():
            time.sleep(0.02)
        running.send_signal(signal.SIGINT)
        status, child = running.communicate(timeout=30)[0].splitlines()

    assert running.returncode == 130 and "interrupted" in status and not is_running(child)


def test_the_ends_of_a_command_that_are_not_its_own(box):
    assert "command not found" in box.dhee("exec", "--", "no-such-program", code=127).stdout
    assert "killed by SIGSEGV" in box.dhee("exec", "--", "kill -SEGV $$", code=139).stdout
    assert "piped" in box.dhee("exec", "--", "cat", stdin="piped").stdout
    assert "at least 10" in box.dhee("exec", "--budget", "3", "--", "touch", "ran", code=2).stderr
    assert not (box.home / "ran").exists()


def test_a_store_that_cannot_be_written_loses_no_result(box):
    box.data.mkdir(parents=True)
    (box.data / "dhee.db").write_text("ruined " * 1000)

    text = box.dhee("exec", "--", "echo important; exit 4", code=4).stdout

    assert "important" in text and "not kept" in text


def test_lines_that_are_new_since_the_last_passing_run_come_first(box):
    app = box.repo()
    noise = "".join(
        f"ERROR: optional plugin {name} failed to load: cannot open it\n" for name in STEPS.split()[1::4][:40]
    )

    def run(output, code, cwd=app):
        return box.dhee("digest", "--command", "make check", "--exit-code", code, stdin=output, cwd=cwd).stdout

    failing = f"{STEPS}the ledger is off by one cent\n{STEPS}{noise}took 3.2s\n"
    assert "one cent" not in run(failing, 1, box.repo("other"))
    run(f"{STEPS}{STEPS}{noise}took 2.9s\n", 0)

    first, second = run(failing, 1), run(failing.replace("3.2s", "4.1s"), 1)

    assert "one cent" in first and "1 line new since it last passed" in first and "unchanged" not in first
    assert "one cent" in second and "output unchanged" in second
    assert "unchanged" not in run(failing.replace("one", "two"), 1)


def test_pointers_expire_by_age_and_by_size_and_say_so(sh, monkeypatch):
    def keep(command, days_ago=0):
        memory = sh.access.memory()
        memory.clock = lambda: time.time() - days_ago * 86_400
        return outputs.keep(memory, os.urandom(1000), command)

    old, recent = keep("make old", 31), keep("make recent", 29)
    monkeypatch.setattr(outputs, "TOTAL", 2500)
    keep("a")
    assert re.search("expired on .*`make old`", sh.fails(f"cat {old}")) and sh(f"wc -c < {recent}") == "1000\n"

    keep("b")

    assert "`make recent`" in sh.fails(f"cat {recent}")
    assert len(sh("ls /router/ptr").split()) == 2


def test_the_one_new_line_is_found_in_the_middle_of_a_huge_log(box):
    half = STEPS * 300
    box.dhee("digest", "--command", "make", "--exit-code", "0", stdin=half + half)

    text = box.dhee(
        "digest", "--command", "make", "--exit-code", "1", stdin=f"{half}using a stale wheel\n{half}"
    ).stdout

    assert "1 line new" in text and quoted(text)[160 * 300 + 1] == "using a stale wheel"


def test_a_job_left_in_the_background_lives_on(box):
    box.dhee("exec", "--", "(sleep 1; echo more; touch survived) & echo started")

    box.bash("until [ -e survived ]; do sleep 0.1; done", timeout=20)


def test_a_line_of_a_key_is_masked_without_its_first_line(box):
    line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"

    assert line not in box.dhee("digest", stdin=f"key.pem:2:{line}\n").stdout


@pytest.mark.parametrize("flags", [[], ["--exit-code", "0"]])
def test_trouble_is_found_where_no_exit_code_tells_of_it(box, flags):
    output = f"{STEPS}Error: the schema is stale\n  expected version 7\n{STEPS * 3}"

    assert "expected version 7" in box.dhee("digest", "--budget", "100", *flags, stdin=output).stdout
