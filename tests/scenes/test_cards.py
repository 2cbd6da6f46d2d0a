"""A card is made from evidence, and a user's edits stay."""

import json

import pytest

CARD = "/scenes/*/add-retries-to-the-webhook-sender.md"
FAILED = "FAILED tests/test_send.py::test_backoff - assert 1 == 2\n1 failed, 3 passed"


@pytest.mark.parametrize(
    ("farewell", "reply"),
    [
        ("thanks, gotta run", "See you!"),
        ("ok that's it for today, I have a train to catch", "Have a good evening! Everything is saved."),
        ("Danke!", "Gern geschehen."),
    ],
)
def test_a_farewell_is_not_the_task(agent, webhooks, farewell, reply):
    webhooks.turn(farewell, reply)

    told = agent().start()

    assert "Task: Add retries to the webhook sender" in told and "Sign the payloads; Add a dead-letter queue" in told
    assert farewell not in told and reply not in told


def test_a_hosts_notice_is_not_the_task(agent, webhooks):
    webhooks.turn("<task-notification>\n<status>completed</status>\n</task-notification>", "The build is green.")

    assert "notification" not in (told := agent().start()) and "Sign the payloads" in told


@pytest.mark.parametrize("form", ["{log}\n{request}", "{request}\n{log}", "```\n{log}\n```\n{request}"])
def test_the_request_is_found_beside_a_pasted_log(agent, form):
    log = "\n".join(f"2026-03-01 10:00:{n % 60:02} ERROR worker {n} lost its lease" for n in range(400))
    agent().turn(form.format(log=log, request="Please stop the workers from starving"), "I raised it.", "lease.py")

    assert "Task: Please stop the workers from starving\n" in agent().start()


def test_a_to_do_that_was_committed_is_ticked_and_the_last_ends_the_scene(box, app, sh, agent, webhooks, names):
    webhooks.ask("Go on")
    webhooks.edit("webhooks/sign.py")
    webhooks.do("git add -A && git commit -qm 'Sign webhook payloads'")
    webhooks.stop("Committed.")
    assert "To do: Add a dead-letter queue\n" in agent().start() and "- [x] Sign the payloads" in sh(f"cat {CARD}")

    box.run("git", "commit", "--allow-empty", "-m", "Add the dead-letter queue", cwd=app)

    assert agent().start() == "" and names("done") == ["add-retries-to-the-webhook-sender"]


@pytest.mark.parametrize(
    ("later", "is_mended"),
    [
        ("pytest tests/test_send.py", True),
        ("python -m pytest -q", True),
        ("pytest tests/test_other.py", False),
        ("pytest -k retries", False),
    ],
)
def test_a_failure_stands_until_the_same_tests_pass(agent, webhooks, later, is_mended):
    webhooks.ask("Run the tests")
    webhooks.fail("pytest tests/test_send.py", FAILED)
    webhooks.stop("One of the backoff tests fails.")
    assert "Failed when last run: `pytest tests/test_send.py` (exit 1): FAILED tests/test_send.py" in agent().start()

    webhooks.ask("Try again")
    webhooks.run(later, "4 passed")
    webhooks.stop()

    assert ("Failed when last run" in agent().start()) != is_mended


def test_a_failure_is_not_told_once_a_later_run_hides_its_result(agent, webhooks):
    webhooks.ask("Tidy it up")
    webhooks.fail("cd /my\\ code/app && bun run lint:fix", "error: script exited with code 1")
    webhooks.stop("The linter still objects.")
    assert "Failed when last run: `bun run lint:fix` (exit 1)" in agent().start()

    webhooks.ask("Try again")
    webhooks.run("bun run lint | tail -1", "Checked 278 files")
    webhooks.stop()

    assert "lint:fix" not in agent().start()


def test_a_report_that_is_only_a_table_keeps_its_rows(agent):
    agent().turn("List the flaky tests", "Flaky:\n\n| Test | Runs |\n|---|---|\n| login | 3 |\n| export | 5 |\n")

    assert "Last said: Flaky: login, 3; export, 5" in agent().start()


def test_files_that_commands_changed_are_listed_and_the_users_own_are_not(box, app, sh, agent):
    box.bash(
        "echo a > old.py; echo a > rates.py; git add -A; git commit -qm two; echo x > mine.txt; sleep 0.3", cwd=app
    )
    claude = agent()
    claude.ask("Rename the old module and raise the rates")
    claude.do("git mv old.py new.py && sed -i s/a/b/ rates.py")
    claude.stop("Both are changed now.")

    card = sh("cat /scenes/open/*")

    assert all(f"- {name} (uncommitted)" in card for name in ("new.py", "rates.py")) and "mine.txt" not in card


def test_each_hosts_list_gives_the_to_dos(agent):
    steps = [("Parse the feed", "completed"), ("Store the prices", "in_progress")]
    lists = {
        "TodoWrite": {"todos": [{"content": text, "status": status} for text, status in steps]},
        "update_plan": {"plan": [{"step": text, "status": status} for text, status in steps]},
    }
    for tool, arguments in lists.items():
        host = agent(agent().box.repo(tool))
        host.ask("Import the price feed")
        host.call(tool, **arguments)
        host.stop("I have begun with the parser.")

        told = agent(host.folder).start()
        assert "To do: Store the prices\n" in told and "Ticked off: Parse the feed" in told


def test_tasks_that_are_made_one_by_one_end_the_scene_when_all_are_done(agent, names):
    claude = agent()
    claude.ask("Import the price feed")
    for number, subject in enumerate(("Parse the feed", "Store the prices"), 1):
        claude.call("TaskCreate", f"Task #{number} created successfully", subject=subject, description="More words")
    claude.call("TaskUpdate", taskId="1", status="completed")
    claude.stop("The parser is written.")
    assert "To do: Store the prices\n" in agent().start()

    claude.ask("Go on")
    claude.call("TaskUpdate", taskId="2", status="completed")
    claude.stop("The prices are stored.")

    assert (names(), names("done")) == ([], ["import-the-price-feed"])


def test_what_a_user_edits_stays(sh, agent, webhooks):
    sh(f"sed -i '/dead-letter/d; s/^# Add retries.*/# Reliable webhooks/' {CARD}")
    sh(f"echo -e '\\n## Careful\\n\\nAcme allows five calls a second' >> {CARD}")

    webhooks.turn("Go on", "Jitter is in.\n\nStill to do:\n- Sign the payloads\n- Add a dead-letter queue", "jitter.py")

    card, told = sh(f"cat {CARD}"), agent().start()
    assert card.startswith("# Reliable webhooks\n\n") and "dead-letter" not in card and "Jitter is in" in card
    assert "Careful: Acme allows five calls a second" in told


def test_decisions_and_dead_ends_are_kept_beyond_the_next_report(agent, webhooks):
    webhooks.turn(
        "Go on with the retries",
        "I tried tenacity, but it blocks the event loop. I decided to write the backoff loop by hand.",
        "webhooks/send.py",
    )
    webhooks.turn("Also log each retry", "Each retry is now logged with its delay.", "webhooks/send.py")

    told = agent().start()

    assert "Tried and failed: I tried tenacity" in told and "Decided: I decided to write the backoff loop" in told


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_the_output_and_exit_code_of_dhee_bash_are_kept(sh, agent, host):
    own = agent(host=host)
    own.ask("Mend the backoff")
    reply = [{"type": "text", "text": f"exit 1\n{FAILED}"}]
    own.call("mcp__dhee__dhee_bash", {"content": reply} if host == "codex" else reply, command="pytest -q")
    own.stop("It still fails.")

    assert "`pytest -q` (exit 1): FAILED tests/test_send.py" in agent().start()
    assert "assert 1 == 2" in sh("cat /episodes/*/*") and json.dumps(FAILED)[1:-1] not in sh("cat /episodes/*/*")


def test_a_secret_reaches_no_card(sh, agent):
    key = "ghp_" + "a1" * 18
    claude = agent()
    claude.ask(f"Publish the package with the token {key}")
    claude.do(f"git commit -q --allow-empty -m 'Publish with {key}'")
    claude.stop(f"I published it with {key}. Still to do: revoke {key}")

    assert "Publish with [masked" in (card := sh("cat /scenes/*/* /handoff/latest.md /timeline/*")) and key not in card
