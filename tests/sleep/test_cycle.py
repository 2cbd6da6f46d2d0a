import os
import random
import time

import pytest
from episodes import PASSED, jest_is_missing, learnt, ran, record, teach_jest

from dhee.memory.learnings import fitness
from dhee.memory.sleep import cycle, replay, traces
from dhee.memory.sleep.state import Sleep
from dhee.store.times import DAY

LESSON = "app-use-npx-jest"


def state(sh, name=LESSON):
    return sh.run(f"why {name}").data["facts"]["state"]


def trials(sh, name=LESSON):
    return [trial["good"] for trial in sh.run(f"why {name}").data["trials"]]


def sleep_after(sh, days):
    memory = sh.access.memory()
    memory.clock = lambda: time.time() + days * DAY
    return {(change["action"], change["path"].rpartition("/")[2]) for change in cycle.sleep(memory)["changes"]}


def dump(sh):
    db = sh.access.db
    tables = ("documents", "revisions", "links", "trials", "drift", "usage", "replays", "changes")
    return [db.rows(f"SELECT * FROM {table}") for table in tables]


def test_a_dry_run_foretells_and_a_second_sleep_changes_nothing(box, app, sh):
    teach_jest(box, app, 6)
    before = dump(sh)
    foretold = sh.run("sleep --dry-run").data
    assert dump(sh) == before

    assert sh.run("sleep").data["changes"] == foretold["changes"] != []

    after = dump(sh)
    assert "nothing changed" in sh("sleep")
    assert dump(sh) == after


@pytest.mark.parametrize("stages", range(1, len(cycle.STAGES)))
def test_an_interrupted_sleep_is_finished_by_the_next(box, app, sh, monkeypatch, stages):
    teach_jest(box, app, 6)
    with monkeypatch.context() as patch:
        patch.setattr(cycle, "STAGES", cycle.STAGES[:stages])
        sh("sleep")
    sh("sleep")
    assert set(learnt(sh)) == set(learnt(sh, "promoted")) == {LESSON, "app-jest"}
    assert trials(sh) == [True] * 6


def test_no_stage_holds_the_write_lock_while_it_thinks(box, app, sh, monkeypatch):
    teach_jest(box, app, 3)
    other = box.shell(repo=app)
    other.access.db.patience = 0.01
    meanwhile = ("note", lambda night: other(f"remember 'written during {time.time()}'"))
    monkeypatch.setattr(cycle, "STAGES", [step for stage in cycle.STAGES for step in (stage, meanwhile)])
    sh("sleep --dry-run")
    sh("sleep")
    assert len(sh("ls /repo/memories").split()) == len(cycle.STAGES)


def test_failure_recency_and_surprise_come_first(box, app, sh):
    usual, old = ran("make", "done"), "2020-01-01"
    dull = [record(box, app, usual, at=old) for _ in range(3)]
    surprising = record(box, app, ran("bazel query", "x"), at=old)
    recent = record(box, app, usual)
    failed = record(box, app, usual, at=old, outcome="failure")
    night = Sleep(sh.access.memory(), dry_run=False)
    replay.run(night)
    assert [replayed.episode.path for replayed in night.replayed] == [failed, recent, surprising, *dull]


def test_only_applying_a_lesson_is_a_trial_and_once_an_episode(box, app, sh):
    teach_jest(box, app, 2)
    sh(f"sleep; promote {LESSON}")
    assert "npx jest" in sh("context 'run jest'")
    record(box, app, ran("make", "done"), outcome="success")
    record(box, app, *[ran("npx jest a.test.js", PASSED)] * 5, outcome="failure")
    record(box, app, ran("npx jest a.test.js", "npm error could not determine executable to run", 1), outcome="success")
    record(box, box.repo("other"), ran("npx jest a.test.js", PASSED))
    sh("sleep")
    assert trials(sh) == [True, True, True, False]


@pytest.mark.parametrize(("rate", "low", "high"), [(0.3, 0, 0.05), (0.95, 0.9, 1.01)])
def test_the_policy_in_a_seeded_simulation(rate, low, high):
    chance, promoted = random.Random(7), 0
    for _ in range(1000):
        outcomes = [chance.random() < rate for _ in range(20)]
        promoted += (
            any(fitness.is_proven(outcomes[:n]) for n in range(1, 21)) if rate < 0.5 else fitness.is_proven(outcomes)
        )
    assert low <= promoted / 1000 < high


def test_the_interval_is_the_beta_distributions():
    assert fitness.Fitness(0, 0).interval() == pytest.approx((0.05, 0.95), abs=1e-4)
    assert fitness.Fitness(5, 0).interval()[0] == pytest.approx(0.05 ** (1 / 6), abs=1e-4)
    assert fitness.Fitness(7, 3).interval() == pytest.approx((0.4356, 0.8649), abs=1e-3)


def test_feedback_promotes_and_retires_but_a_persons_word_stands(sh):
    sh("propose --title tabs 'Indent with tabs'")
    sh("; ".join(["feedback tabs good"] * 4))
    assert state(sh, "tabs") == "candidate"
    assert "now promoted" in sh("feedback tabs good it held")
    assert "by policy" in sh("why tabs") and "it held" in sh("why tabs")

    sh("mv /learnings/promoted/tabs.md /learnings/candidates/; sleep")
    assert state(sh, "tabs") == "candidate"

    sh("; ".join(["promote tabs", *["feedback tabs bad"] * 4]))
    assert state(sh, "tabs") == "archived"
    sh("promote tabs; sleep")
    assert state(sh, "tabs") == "promoted"
    assert "good or bad" in sh.fails("feedback tabs fine")
    assert "only a learning or an episode" in sh.fails(f"feedback {sh.path('remember hello there')} good")


@pytest.mark.parametrize("setting", ['gate = "review"', "auto_promote = false"])
def test_promotion_by_policy_can_be_turned_off(box, app, sh, setting):
    box.configure(setting)
    teach_jest(box, app, 8)
    sh("sleep")
    assert learnt(sh, "promoted") == {} and "waits for a person" in sh(f"why {LESSON}")
    assert sh("context 'jest: command not found'") == ""


def test_what_is_global_or_risky_waits_for_a_person(box, app, sh):
    teach_jest(box, box.home, 8)
    for _ in range(8):
        record(
            box,
            app,
            ran("make", "cc: command not found", 2),
            ran("sudo apt-get install gcc", "ok"),
            ran("make", "built"),
        )
    sh("sleep")
    assert len(learnt(sh)) >= 3
    assert not [text for text in learnt(sh, "promoted").values() if "jest" in text or "sudo" in text]


@pytest.mark.parametrize("verb", ["reject", "forget", "rm /learnings/candidates/"])
def test_what_was_turned_down_is_not_proposed_again(box, app, sh, verb):
    teach_jest(box, app, 2)
    sh(f"sleep; {verb}{' ' * (verb[-1] != '/')}{LESSON}.md")
    teach_jest(box, app, 8)
    sh("sleep")
    assert list(learnt(sh, "promoted") | learnt(sh, "candidates")) == ["app-jest"] * (verb != "reject")


def test_a_rejected_text_stays_rejected(sh):
    sh("propose 'Deploy on Fridays'; reject deploy-on-fridays")
    sh("checkpoint done --what-worked 'Deploy on Fridays'; propose 'We deploy on Fridays!'; sleep")
    assert sh("ls /learnings/candidates") == ""


def test_merging_adds_up_evidence_and_can_be_undone(box, app, sh):
    [episode, _] = teach_jest(box, app, 2)
    sh("sleep; propose --title mine 'Call jest through npx'; feedback mine good; promote mine")

    sh(f"merge {LESSON} mine")

    assert trials(sh, "mine") == [True] * 3 and state(sh) == "archived"
    assert episode in sh("why mine") and "merged from" in sh("why mine")
    assert "through npx" in sh("context 'bash: jest: command not found'")
    assert "already" in sh.fails(f"merge mine {LESSON}") and "itself" in sh.fails("merge mine mine")
    sh(f"undo {LESSON}")
    assert trials(sh, "mine") == [True] and state(sh) == "candidate"


def test_sleep_merges_only_what_says_the_same(sh):
    texts = [
        "Run the linter before you commit",
        "Please run linter before commit.",
        "Run the linter after you commit",
        "Prefer Flask over FastAPI",
        "Prefer FastAPI over Flask",
        "Do not run the linter before you commit",
    ]
    for text in texts:
        sh(f"propose '{text}'")
    sh("echo 'Prefer Flask over FastAPI' > /learnings/candidates/by-hand.md")
    sh("sleep")
    assert set(learnt(sh, "archived")) == {"please-run-linter-before-commit", "prefer-flask-over-fastapi"}


def test_the_embedder_only_points_at_a_pair(box):
    sh = box.shell(repo=(repo := box.repo("shop")))
    sh("propose 'Restart the worker after changing the queue settings'")
    sh("propose 'After you change queue settings, the worker needs a restart'")
    record(box, repo, ran("ls"))
    assert "merge " in sh.run("sleep").stderr
    assert len(learnt(sh, "candidates")) == 2


def test_fading_reactivation_and_pruning(box, app, sh):
    resting = teach_jest(box, app, 2)
    idle, pinned = (record(box, app, ran("ls"), at="2019-01-01") for _ in range(2))
    sh(f"sleep; propose --title kept 'Keep this'; pin kept; pin {pinned}; remember 'A note'")
    sh("echo mine > /learnings/candidates/mine.md")
    assert sleep_after(sh, 30) == set()

    assert sleep_after(sh, 60) == {("faded", f"{LESSON}.md")}

    record(box, app, *jest_is_missing("b.test.js"))
    assert ("reactivated", f"{LESSON}.md") in sleep_after(sh, 61)
    sh(f"promote {LESSON}")
    assert [change for change in sleep_after(sh, 400) if change[0] == "pruned"] == [("pruned", idle.rpartition("/")[2])]
    assert sh.run(
        f"cat {pinned} {resting[0]} /repo/memories/* /learnings/candidates/kept.md /learnings/candidates/mine.md"
    ).ok
    assert "nothing is or was stored" in sh.fails(f"history {idle}")


def test_pruned_episodes_give_their_space_back_unless_a_snapshot_has_them(box, app, sh):
    def size():
        return sum(file.stat().st_size for file in box.data.glob("dhee.db*"))

    seen = record(box, app, ran("ls"))
    sh("snapshot early")
    for _ in range(40):
        record(box, app, *(ran("cat data", os.urandom(2000).hex()) for _ in range(20)))
    sh.access.db.run("PRAGMA wal_checkpoint(TRUNCATE)")
    before = size()

    assert len(sleep_after(sh, 400)) == 41

    assert size() < before / 3 and sh("find /episodes -type f") == ""
    assert "$ ls" in sh(f"cat /snapshots/early{seen}")


def test_the_daemon_erases_an_episode_only_a_week_after_removing_it(box, app, sh):
    """A clock that is a year ahead for a day must not cost every episode."""
    episode = record(box, app, ran("ls"))

    def sleep_unattended(days):
        memory = sh.access.memory()
        memory.clock = lambda: time.time() + days * DAY
        cycle.sleep(memory, unattended=True)
        return sh.run(f"cat {episode}").ok, sh.run(f"history {episode}").ok

    assert [sleep_unattended(days) for days in (400, 401, 408)] == [(False, True), (False, True), (False, False)]


def test_a_sleep_reads_only_the_episodes_that_the_new_one_is_related_to(box, app, sh, monkeypatch):
    record(box, app, *jest_is_missing("long-ago.test.js"))
    for number in range(100):
        record(box, app, ran("make docs", f"built {number} pages"))
    sh("sleep")
    record(box, app, *jest_is_missing("today.test.js"))
    loaded, loads = [], traces.loads
    monkeypatch.setattr(traces, "loads", lambda text: loaded.append(text) or loads(text))

    assert "use-npx-jest" in sh("sleep")

    assert len(set(loaded)) == 2


def test_a_twin_is_found_in_an_earlier_sleep(box, app, sh):
    task = "Fix the rounding of the VAT total in the cart"
    record(box, app, ran("make generate"), ran("make check", PASSED), task=task, outcome="success")
    sh("sleep")
    record(box, app, ran("make check", "1 failed", 1), task=f"{task}, please", outcome="failure")

    assert "astray" in sh("sleep")


def test_a_lesson_retires_when_the_project_changes_and_returns_when_it_works(box, app, sh):
    teach_jest(box, app, 20)
    sh("sleep")
    for _ in range(4):
        record(box, app, ran("npx jest a.test.js", "npm error could not determine executable to run", 1))
    sh("sleep")
    assert state(sh) == "archived"
    teach_jest(box, app, 2)
    sh("sleep")
    assert state(sh) == "candidate"


def test_success_drifts_a_skill_toward_its_task_and_a_rival_away(box, app, sh):
    task = "Refresh the pricing snapshots"
    steps = "Regenerate fixtures for the pricing tables\n## Steps\n```sh\nmake {}\n```"
    for name in ("golden", "silver"):
        sh(f"propose --kind skill --title {name} '{steps.format(name)}'; promote {name}")

    def scores(asked):
        told = sh.run(f"provision '{asked}'").data
        return {item["path"].split("/")[2]: item["score"] for item in told["included"] + told["excluded"]}

    before = scores(task)
    assert sh("context 'refresh snapshots'") == ""
    for _ in range(3):
        record(box, app, ran("make golden", "wrote 3 files"), task=task)
    sh("sleep")

    after = scores(task)
    assert after["golden"] > before["golden"] and after["silver"] < before["silver"]
    assert "1. make golden" in sh("context 'refresh snapshots'")


def test_the_idle_daemon_sleeps(box, app, sh):
    box.configure("sleep_after_seconds = 1")
    teach_jest(box, app, 2)
    box.allow_daemon()
    box.dhee("daemon", "start")
    deadline = time.monotonic() + 60
    while "1 proposed" not in box.log() and time.monotonic() < deadline:
        time.sleep(0.2)
    assert list(learnt(sh)) == [LESSON]


def test_one_sentence_under_two_subjects_is_two_lessons(sh):
    sh("propose --title Staging 'Deploy from main'; propose --title Production 'Deploy from main'; sleep")

    assert sh("ls /learnings/candidates") == "production.md\nstaging.md\n"


def test_what_was_made_global_and_removed_is_not_proposed_again(box, app, sh):
    teach_jest(box, app, 2)
    sh("sleep; promote app-use-npx-jest --scope global; rm /learnings/promoted/app-use-npx-jest.md")
    teach_jest(box, app, 4)

    sh("sleep")

    assert "use-npx-jest" not in sh("ls /learnings/candidates /learnings/promoted")
