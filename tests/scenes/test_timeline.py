"""What was done when, and why."""

import re
from datetime import UTC, datetime

import pytest

TUESDAY, WEDNESDAY, FRIDAY = (datetime(2026, 3, day, 12, tzinfo=UTC).timestamp() for day in (3, 4, 6))


@pytest.fixture
def week(sh):
    sh.at(TUESDAY, "checkpoint --scene vat 'Rounded the VAT half-even' --decision 'Round each line'")
    sh.at(WEDNESDAY, "checkpoint --scene coupons 'What we did: dropped the coupon tables, as agreed last Tuesday'")
    sh.at(WEDNESDAY, "checkpoint --done --scene vat 'Shipped the VAT rounding'")


def test_a_day_a_week_and_a_month_are_files(sh, week):
    assert sh("ls /timeline").split() == ["2026-03-03.md", "2026-03-04.md", "2026-03.md", "2026-W10.md"]
    day = sh("cat /timeline/2026-03-03.md")
    assert "## 2026-03-03, Tuesday" in day and "Decided: Round each line" in day and "coupon" not in day
    assert all(
        "coupon" in text and "Done" in text for text in map(sh, ("cat /timeline/*W10.md", "cat /timeline/*03.md"))
    )
    assert "Nothing was recorded" in sh("cat /timeline/2026-02.md")
    assert "No such file" in sh.fails("cat /timeline/2026-02-30.md")


def test_the_verb_keeps_to_times_words_and_the_project(box, sh, week):
    box.shell(repo=box.repo("other")).at(TUESDAY, "checkpoint 'Painted the barn'")

    def titles(flags):
        return re.findall(r"(?m)^- (\w+)", sh.at(FRIDAY, f"timeline {flags}"))

    assert titles("--until 2026-03-03") == titles("last tuesday") == ["Rounded"]
    assert titles("coupon") == ["Dropped"] and sorted(titles("--since 2026-03-04")) == ["Dropped", "Rounded"]
    assert sorted(titles("--all --until 'last tuesday'")) == ["Painted", "Rounded"]
    assert "is not a time" in sh.fails("timeline --since whenever")


@pytest.mark.parametrize("verb", ["recall", "context"])
def test_a_question_that_names_a_day_is_held_to_it(sh, week, verb):
    told = sh.at(FRIDAY, f"{verb} 'What did we do last Tuesday?'")

    assert "VAT" in told and "coupon" not in told


def test_what_was_only_told_later_is_still_found(sh, week):
    assert "coupon" not in sh.at(FRIDAY, "recall 'What did we agree on the VAT rounding last Tuesday?'")
    assert "coupon" in sh.at(FRIDAY, "recall 'Which coupon tables were dropped last Tuesday?'")


def test_a_scene_names_the_goal_that_it_serves(sh, agent):
    sh("echo -e '- Deliver every webhook at least once\\n- Cut the hosting bill' > /repo/goals.md")

    agent().turn("Deliver a failed webhook again", "The first retry is in.", "send.py")
    agent().turn("Translate the checkout page", "The labels are translated.", "fr.po")

    assert sh("grep -h Purpose /scenes/open/*") == "- Purpose: Deliver every webhook at least once\n"
    assert "Purpose: Deliver every webhook" in sh("timeline")


def test_why_follows_a_failure_to_its_fix_its_commit_and_its_reversal(sh, agent):
    first = agent()
    first.ask("Cache the exchange rates")
    first.fail("pytest", "FAILED tests/test_rates.py::test_expiry\n1 failed")
    first.edit("rates.py")
    first.run("pytest", "4 passed")
    first.do("git add -A && git commit -qm 'Cache rates for an hour'")
    first.stop("All done. The cache is committed.")
    second = agent()
    second.ask("Stale prices reach customers; take the last commit back")
    second.do("git revert --no-edit HEAD")
    second.stop("It is reverted.")

    story = sh("why /scenes/done/cache-the-exchange-rates.md")

    assert re.search(r"(?s)failed: `pytest`.*mended: .*rates\.py.*committed: \w+ Cache rates for an hour", story)
    assert re.search(r"revers.*/scenes/open/stale-prices", story)
