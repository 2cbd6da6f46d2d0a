"""`dhee verify`, and what cards and handoffs say of tests."""

import shlex

import pytest
from agents import Agent

from dhee.memory.code import proofs, runners
from dhee.memory.commands.command import HostCommand

PYTEST = ("python", "-m", "pytest", "-q")


@pytest.fixture
def claude(box, shop):
    """It has changed a file, and claims that the tests pass."""
    agent = Agent(box, shop.folder)
    agent.ask("make maps exempt from tax")
    shop.replace("shop/vat.py", "'book'", "'map'")
    agent.call("Edit", file_path=str(shop.folder / "shop/vat.py"))
    agent.stop("Maps are now exempt, and all 42 tests pass.\n\nStill to do:\n- Tell the customs office")
    return agent


@pytest.fixture
def told(box, shop):
    def of_tests():
        start = Agent(box, shop.folder, session="next").start()
        [line] = [line.removeprefix("Tests: ") for line in start.splitlines() if line.startswith("Tests: ")]
        for path in ("/scenes/open/*", "/handoff/latest.md"):
            assert line in shop.sh(f"cat {path}")
        assert shop.json("handoff")["last_session"]["tests"] == line
        return line

    return of_tests


def test_the_card_says_what_was_run_whatever_the_agent_claimed(shop, claude, told):
    assert told() == "never run"

    shop.json("verify", "--all", "--", *PYTEST)
    assert told().startswith("verified: 3 passed (`python -m pytest -q`")
    shop.commit()
    assert told().startswith("verified: 3 passed")

    shop.replace("shop/vat.py", "0.2", "0.3")
    assert told().startswith("changed since")
    assert shop.json("verify", "--all", code=1)["counts"] == {"passed": 1, "failed": 2}
    assert told().startswith("failed: 1 passed, 2 failed")

    shop.replace("shop/vat.py", "0.3", "0.2")
    assert told().startswith("verified: 3 passed")


def test_a_run_that_a_hook_sees_counts_and_teaches_the_command(shop, claude, told):
    claude.do("python -m pytest -q tests/test_mail.py -k it")
    claude.stop("The test of the mail passes too, as I expected it to.")
    assert told().startswith("verified: 1 passed (`python -m pytest -q tests/test_mail.py -k it`")

    proof = shop.json("verify")

    assert proof["command"] == shlex.join([*PYTEST, *proof["tests_run"]]) and "tests/test_vat.py" in proof["tests_run"]
    assert proof["verified"] and proof["files_changed"] == ["shop/vat.py"]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat tests/log.txt", "3 passed"),
        ("pytest --collect-only", "3 tests collected"),
        ("pytest --version", "pytest 9.0.1"),
        ("go test -list . ./...", "TestTotal\nok  \tshop\t0.1s"),
        ("cargo test --no-run", "Finished test profile"),
        ("pytest | tail -1", "..."),
        ("pytest && sed -i s/a/b/ shop/vat.py", "3 passed"),
        ("pytest", "3 skipped in 0.1s"),
        ("for n in vat cart; do pytest tests/test_$n.py; done | tail -1", "1 passed in 0.1s"),
        ("git stash && pytest; git stash pop", "3 passed"),
    ],
)
def test_a_command_that_shows_nothing_of_these_files_verifies_nothing(claude, told, command, output):
    claude.run(command, output)

    assert told() == "never run"


def test_the_proof_lists_what_was_left_out_and_points_to_the_output(shop):
    shop.write({f"tests/test_aisle{n}.py": f"def test_aisle():\n    assert {n} < 9\n" for n in range(8)})
    shop.commit()
    shop.replace("shop/vat.py", ", 2)", ", 2) + 1")

    proof = shop.json("verify", "--", *PYTEST, code=1)

    assert proof["tests_run"][0] == "tests/test_vat.py" and not proof["verified"] and proof["counts"]["failed"] == 2
    assert len({*proof["tests_run"], *proof["tests_left_out"]}) == 11 and len(proof["tests_run"]) <= 5
    assert "assert 3.0 == 2" in shop.sh(f"cat {proof['pointers'][0]}")


@pytest.mark.parametrize(
    ("words", "result"),
    [
        (["--", "sh", "-c", "echo '# x' >> shop/cart.py; echo 1 passed"], "shop/cart.py changed while the tests ran"),
        (["--", "true"], "not verified: no test ran"),
        (["--", "no-such-runner"], "not verified"),
        (["--", *PYTEST, "-k", "nothing"], "not verified: no test ran"),
        (["--timeout", "0.2", "--", "sleep", "30"], "not verified"),
    ],
)
def test_what_proves_nothing_is_not_recorded(shop, claude, told, words, result):
    proof = shop.json("verify", *words, code=None)

    assert result in proof["result"] and not proof["verified"] and told() == "never run"


def test_a_pipe_does_not_hide_a_failure(shop):
    shop.replace("shop/vat.py", "0.2", "0.3")

    assert shop.json("verify", "--", "python -m pytest -q | tail", code=1)["result"] == "failed: 1 passed, 2 failed"


def test_with_no_command_seen_it_asks_for_one(box, shop):
    assert "give one once" in box.dhee("verify", cwd=shop.folder, code=1).stderr


def test_a_checkpoint_says_it_too(shop, claude):
    shop.sh("checkpoint 'Maps are exempt, and tested'")

    assert shop.sh("tail -n 3 /handoff/latest.md") == "Tests at that moment: never run\n\nMaps are exempt, and tested\n"
    assert shop.json("handoff")["last_session"]["task_summary"] == "Maps are exempt, and tested"


@pytest.mark.parametrize(
    ("given", "test", "added"),
    [
        ("uv run pytest -x", "tests/test_a.py", "tests/test_a.py"),
        ("python manage.py test", "shop/tests/test_a.py", "shop.tests.test_a"),
        ("npm test", "src/a.test.ts", "-- src/a.test.ts"),
        ("npx vitest run", "src/a.test.ts", "src/a.test.ts"),
        ("node --test", "test/a.js", "test/a.js"),
        ("go test", "cart/a_test.go", "./cart"),
        ("cargo test", "tests/cart/a.rs", "--test=cart"),
        ("./gradlew test", "src/test/java/ATest.java", "'--tests=*ATest'"),
        ("bundle exec rspec", "spec/a_spec.rb", "spec/a_spec.rb"),
        ("make test", "tests/test_a.py", ""),
        ("pytest tests/test_b.py", "tests/test_a.py", ""),
    ],
)
def test_each_runner_is_told_the_tests_in_its_own_way(tmp_path, given, test, added):
    plan = runners.plan(HostCommand(tuple(given.split())), str(tmp_path), [test])

    assert plan.command.line == f"{given} {added}".strip() and plan.tests == ([test] if added else None)


@pytest.mark.parametrize(
    ("output", "summary"),
    [
        ("Test Suites: 2 passed, 2 total\nTests:       7 passed, 7 total", "7 passed"),
        ("test result: ok. 2 passed; 0 failed\ntest result: ok. 3 passed; 0 failed", "5 passed"),
        ("Tests run: 9, Failures: 0, Errors: 0, Skipped: 1", "8 passed, 1 skipped"),
        ("Ran 4 tests in 0.1s\n\nOK", "4 passed"),
        ("ok  \tshop/cart\t0.1s", "it passed"),
        ("?   \tshop\t[no test files]\n", ""),
        ("Ran 0 tests in 0.0s\n\nOK", ""),
    ],
)
def test_runners_summaries_are_read(output, summary):
    assert proofs.summary_of(output, has_failed=False) == summary


@pytest.mark.parametrize(
    ("line", "output", "code", "result"),
    [
        ("pytest && ruff check", "3 passed in 0.1s\nAll checks passed!", 0, "verified: 3 passed (`pytest`"),
        ("pytest && ruff check", "3 passed in 0.1s\nFound 2 errors.", 1, "verified: 3 passed (`pytest`"),
        ("pytest; ruff check", "1 failed, 2 passed in 0.1s\nAll checks passed!", 0, "failed: 2 passed, 1 failed"),
        ("pytest; echo done", "1 failed in 0.1s\ndone", 0, "failed: 1 failed"),
        ("pytest\necho done", "Segmentation fault\ndone", 0, "never run"),
        ("pytest | grep FAILED", "(no output)", 1, "never run"),
        ("pytest && git commit -m x", "3 passed in 0.1s\nnothing to commit", 1, "verified: 3 passed"),
        ("node --test | tail -9", "# pass 2\n# fail 0", 0, "verified: 2 passed (`node --test`"),
        ("pytest", "3 passed, 2 errors in 0.1s", 1, "failed: 3 passed, 2 failed"),
        ("ruff check && pytest", "Found 2 errors.", 1, "never run"),
        ("go test ./... | grep -v skip; go vet | tail", "ok  \tshop\t0.1s", 0, "verified: it passed (`go test ./...`"),
    ],
)
def test_the_tests_are_told_apart_from_a_lines_other_checks(claude, told, line, output, code, result):
    claude.fail(line, output) if code else claude.run(line, output)

    assert told().startswith(result)


@pytest.mark.parametrize("line", ["(cd ../second && pytest)", "(cd {} && pytest)", "pytest ../second/tests"])
def test_a_run_in_another_work_tree_says_nothing_of_this_one(box, shop, claude, told, line):
    shop.bash("git worktree add -q ../second")

    claude.run(line.format(box.home / "second"), "3 passed in 0.1s")

    assert told() == "never run"


def test_a_failure_stands_until_a_run_covers_it(shop, claude, told):
    claude.run("pytest tests/test_vat.py | tail -1; pytest tests/test_mail.py | tail -1", "1 failed\n1 passed")

    proof = shop.json("verify", "--", *PYTEST, "tests/test_mail.py", code=1)

    assert proof["result"].startswith("not verified: 1 passed, but") and told().startswith("failed: one of these")
    assert shop.json("verify", "--all")["verified"] and told().startswith("verified: 3 passed")


@pytest.mark.parametrize(
    ("flags", "kept"),
    [("--deselect tests/test_vat.py::test_vat", ""), ("-m smoke -x", " -x"), ("-m 'not slow'", " -m 'not slow'")],
)
def test_what_narrowed_one_run_is_not_repeated(shop, claude, flags, kept):
    claude.run(f"python -m pytest -q tests {flags}", "2 passed in 0.1s")

    assert shop.json("verify", "--all")["command"] == f"python -m pytest -q{kept}"


def test_a_failure_without_counts_is_not_hidden_by_other_tests(claude, told):
    claude.fail("go test ./...", "--- FAIL: TestTotal (0.00s)\nFAIL\tshop/cart\t0.1s")
    claude.run("go test ./mail", "ok  \tshop/mail\t0.1s")
    assert told().startswith("failed: a test failed (`go test ./...`")

    claude.run("go test ./...", "ok  \tshop/cart\t0.1s\nok  \tshop/mail\t0.1s")
    assert told().startswith("verified")


def test_a_script_that_swallows_the_exit_code_does_not_hide_a_failure(claude, told):
    claude.run("npm test", "Tests:       1 failed, 6 passed, 7 total")

    assert told().startswith("failed: 6 passed, 1 failed")
