"""Which scene a conversation belongs to, when one ends, and who is told of which."""

import time

import pytest

from dhee.store.times import DAY

WEBHOOKS = "add-retries-to-the-webhook-sender"


@pytest.fixture
def coupons(agent, webhooks):
    second = agent()
    second.turn("Remove the legacy coupon tables", "Two tables are dropped; coupon_uses is next.", "db/coupons.sql")
    return second


def test_a_question_makes_no_scene_and_replaces_nothing(sh, agent, webhooks, names):
    sh("checkpoint 'Webhook retries are half done' --todo 'Backfill the deliveries'")

    agent().turn("Which licence does this repository use?", "It uses the MIT licence, as LICENSE says.")

    assert names() == [WEBHOOKS]
    for told in (agent().start(), sh("cat /handoff/latest.md")):
        assert "Backfill the deliveries" in told and "licence" not in told


def test_a_fresh_start_gets_one_card_and_a_line_for_the_other(agent, coupons):
    told = agent().start()

    assert "Task: Remove the legacy coupon tables" in told and "Task: Add retries" not in told
    assert "Also open: Add retries to the webhook sender" in told and "Sign the payloads" in told


def test_unfinished_work_comes_before_a_later_quick_fix(agent, webhooks):
    agent().turn("Correct the typo in the footer", "The footer now says Copyright.", "footer.html")

    assert "Task: Add retries to the webhook sender" in agent().start()


def test_compaction_and_a_sub_agent_get_their_own_conversations_card(webhooks, coupons):
    for told in (webhooks.start("compact"), webhooks.send("SubagentStart", agent_id="helper")["additionalContext"]):
        assert "Sign the payloads" in told and "coupon" not in told


def test_a_conversation_is_not_told_what_it_has_just_said(webhooks):
    assert webhooks.ask("Now sign the payloads of the webhook sender") == ""
    webhooks.stop("Half of them are signed.")
    assert webhooks.start("resume") == ""


def test_a_prompt_brings_the_work_that_it_names_and_goes_on_with_it(sh, agent, coupons, names):
    codex = agent(host="codex")
    codex.start()

    told = codex.turn("Continue the webhook work", "The payloads are signed.", "webhooks/sign.py")

    assert "Add a dead-letter queue" in told and "coupon" not in told
    assert len(names()) == 2 and "webhooks/sign.py" in sh(f"cat /scenes/open/{WEBHOOKS}.md")


def test_a_conversation_moves_on_to_a_second_scene_but_not_for_a_follow_up(webhooks, names):
    webhooks.turn("Also make the delay configurable", "It is read from the settings now.", "settings.py")
    assert names() == [WEBHOOKS]

    webhooks.turn("Translate the checkout page into French", "The labels are translated.", "locale/fr.po")

    assert names() == [WEBHOOKS, "translate-the-checkout-page-into-french"]


def test_acting_on_the_middle_of_a_long_review_is_the_same_work(agent, names):
    claude, filler = agent(), "This part of the change reads well and needs no comment. " * 12
    claude.turn("Review the pull request", f"{filler}\n\nThe session cookie lacks an expiry.\n\n{filler}")

    claude.turn("Give the session cookie an expiry of an hour", "The cookie expires now.", "auth.py")

    assert names() == ["review-the-pull-request"]


def test_a_turn_that_ticks_a_to_do_stays_in_its_scene(agent, names):
    claude = agent()
    for prompt, status in (("Import the price feed", "pending"), ("@Terminal: zsh output lines", "completed")):
        claude.ask(prompt)
        claude.call("TodoWrite", todos=[{"content": "Parse it", "status": status}, {"content": "Store the prices"}])
        claude.stop()

    assert names() == ["import-the-price-feed"]


def test_looking_into_a_fault_is_work_though_it_begins_with_a_question(agent, names):
    claude = agent()
    claude.ask("The export crashes on large invoices. Where could that come from?")
    for name in ("export.py", "writer.py"):
        claude.call("Read", file_path=name)
    claude.stop("The writer holds every row in memory.")

    assert "holds every row in memory" in agent().start()


def test_finished_work_comes_when_it_is_asked_for_and_not_on_likeness(box, app, sh, agent, webhooks):
    box.bash("git add -A; git commit -qm Retries", cwd=app)
    sh(f"checkpoint --done --scene {WEBHOOKS} 'Retries are shipped'")

    assert agent().start() == "" and "Retries are shipped" not in agent().ask("Add retries to the mail sender")
    assert "Finished work" in agent().ask("Go back to the webhook sender retries")


@pytest.mark.parametrize(
    ("words", "state"),
    [
        ("great, that's done", "done"),
        ("scrap the whole thing", "dropped"),
        ("we're done for today", "open"),
        ("is that done?", "open"),
        ("it's done when the queue works", "open"),
    ],
)
def test_the_user_ends_a_scene_only_by_saying_so(webhooks, names, words, state):
    webhooks.turn(words, "OK.")

    assert names(state) == [WEBHOOKS]


@pytest.mark.parametrize("merge", ["merge -q --no-ff -m Merge retries", "cherry-pick retries"])
def test_a_merged_branch_ends_its_scene(box, app, agent, names, merge):
    claude = agent()
    claude.ask("Add retries to the webhook sender")
    claude.do("git checkout -qb retries; echo a > send.py; git add -A; git commit -qm 'Retry a webhook three times'")
    claude.stop("It is committed on its own branch. The review is still pending.")
    box.bash("git checkout -q main; git commit -q --allow-empty -m Other", cwd=app)
    told = agent().start()
    assert "Also open: Add retries" in told and "Task:" not in told

    box.bash(f"git {merge}", cwd=app)

    assert agent().start() == "" and names("done") == [WEBHOOKS]


def test_an_idle_scene_drops_out_of_view_and_stays_open(sh, webhooks, names):
    later = time.time() + 20 * DAY

    assert "webhook" not in sh.at(later, "context --start") and names() == [WEBHOOKS]
    assert "Sign the payloads" in sh.at(later, "context 'Continue the webhook work'")


@pytest.mark.parametrize(("end", "reason"), [("StopFailure", "rate limit"), (None, "no closing report")])
def test_a_turn_that_was_cut_off_leaves_a_card(agent, end, reason):
    claude = agent()
    claude.ask("Move the invoice export to the streaming writer")
    claude.edit("export.py")
    if end:
        claude.send(end, error="rate_limit", last_assistant_message="API Error: Rate limit reached")

    told = agent(host="codex").start()

    assert "Task: Move the invoice export" in told and "export.py" in told and reason in told
    assert "API Error" not in told


def test_a_new_file_opens_a_scene_and_mv_ends_and_reopens_it(sh, agent):
    sh("echo -e '# Audit the licences\\n\\n## To do\\n\\n- List the fonts' > /scenes/open/audit.md")
    assert "To do: List the fonts" in agent().start()

    sh("mv /scenes/open/audit.md /scenes/dropped/")
    assert agent().start() == ""

    sh("mv /scenes/dropped/audit.md /scenes/open/")
    assert "List the fonts" in agent().start()
    assert "NAME.md" in sh.fails("mkdir /scenes/open/folder")


def test_a_checkpoint_asks_which_scene_it_ends(sh, coupons, names):
    assert WEBHOOKS in sh.fails("checkpoint --done Shipped")
    assert WEBHOOKS in sh.fails("checkpoint --done --scene add-retries-to-the-webhook-sendr Shipped")

    assert sh.run("checkpoint --done 'The coupon tables are gone'").data["scene"].endswith("coupon-tables.md")
    assert names() == [WEBHOOKS]


def test_a_handoff_that_was_written_by_hand_outlives_other_work(sh, agent):
    sh("echo 'The ledger migration needs its refunds backfilled' > /handoff/latest.md")
    assert "refunds backfilled" in agent().start()

    agent().turn("Correct the typo in the footer", "The footer now says Copyright.", "footer.html")

    assert "refunds backfilled" in agent().start()
