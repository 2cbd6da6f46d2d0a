"""What comes after the first turn: taking over, tidying up, and changes of mind."""

import pytest

NAME = "add-a-size-cap-to-the-spool"


@pytest.fixture
def cap(agent):
    claude = agent()
    steps = "1. Evict the oldest files\n2. Make the cap a setting\n3. Document the cap"
    claude.turn("add a size cap to the spool", f"The constant is in spool.py.\n\n## Next steps\n{steps}", "spool.py")
    return claude


@pytest.mark.parametrize(
    "prompt", ["pick up where we left off", "do the rest", "contnue", "claude hit its limit, take over", "sigue"]
)
def test_a_prompt_with_no_subject_goes_on_with_the_work_whose_files_change(agent, cap, names, prompt):
    agent(host="codex").turn(prompt, "The oldest files are now evicted from the spool.", "spool.py")

    assert names() == [NAME]


def test_other_work_in_the_same_file_is_another_scene(agent, cap, names):
    agent().turn("compress the chunks", "Chunks are now compressed with zstd.", "spool.py")

    assert names() == [NAME, "compress-the-chunks"]


def test_suggested_steps_stay_until_they_are_done_or_cancelled(agent, cap, names):
    cap.turn("do the first one", "All done. The oldest files are now evicted.", "spool.py")
    assert "Next: Make the cap a setting (suggested earlier); Document the cap" in agent().start()

    cap.turn("skip the docs, not needed", "Understood, I will leave the manual as it is.")

    assert "Next: Make the cap a setting (suggested earlier)\n" in agent().start() and names() == [NAME]


def test_a_merge_says_what_it_left_undone(box, app, agent, names):
    claude = agent()
    claude.ask("add a size cap to the spool")
    claude.do("git checkout -qb cap; echo a > spool.py; git add -A; git commit -qm 'Add the constant'")
    claude.stop("It is committed.\n\nRemaining:\n- Evict the oldest files\n- Get the review")

    box.bash("git checkout -q main; git merge -q cap", cwd=app)

    told = agent().start()
    assert "Merged with 1 to-do left" in told and "Evict the oldest files" in told and names() == []


@pytest.mark.parametrize("is_new_conversation", [False, True])
def test_committing_is_part_of_the_work_that_it_commits(agent, cap, names, is_new_conversation):
    claude = agent() if is_new_conversation else cap
    claude.ask("commit this part pls, we do more tmrw")
    claude.do("git add -A && git commit -qm wip")
    claude.stop("Committed as one change on the main branch.")
    claude.ask("better msg pls")
    claude.do("git commit -q --amend -m 'Add the constant'")
    claude.stop("I reworded the message of that commit.")

    told = agent().start()
    assert names() == [NAME] and "Last said: The constant is in spool.py" in told
    assert "Add the constant" in told and " wip" not in told


def test_a_commit_that_was_reset_is_listed_nowhere(box, app, sh, agent, cap):
    cap.ask("commit it")
    cap.do("git add -A && git commit -qm 'Add the constant'")
    cap.stop()

    box.bash("git reset -q --soft HEAD~1", cwd=app)

    assert "Add the constant" not in agent().start() + sh("timeline")


def test_choosing_an_option_keeps_the_fault_that_it_answers(agent, names):
    claude, frames = agent(), '  File "dates.py", line 9, in parse\n    return date(year, month, day)\n' * 3
    claude.ask(f"Traceback (most recent call last):\n{frames}ValueError: month must be in 1..12\nany idea?")
    claude.run("grep -n parse dates.py", "9: def parse")
    claude.stop("The day comes first in this input. Either reject such dates, or swap the day and the month.")
    claude.turn("2", "Done. `parse` now swaps day and month.", "dates.py")
    claude.turn("hmm no thats dangerous. revert and do 1", "Such dates are rejected now.", "forms.py")

    told = agent().start()
    assert len(names()) == 1 and "month must be in 1..12" in told and "now swaps" not in told


def test_a_decision_that_the_user_overrules_is_not_told(agent):
    claude = agent()
    claude.turn("Cache the exchange rates", "I chose Redis for the cache, since it expires keys.", "cache.py")
    claude.turn("no cache for the euro though", "The euro is always fetched.", "cache.py")
    assert "Decided: I chose Redis" in agent().start()

    claude.turn("no redis!! use sqlite for the cache", "The cache is in SQLite now.", "cache.py")

    assert "I chose Redis" not in (told := agent().start()) and "overruled an earlier choice: no redis!!" in told


def test_a_checkpoint_from_the_agents_own_shell_goes_to_its_scene(box, app, agent, cap, names):
    cap.ask("save state im leaving")
    cap.do("dhee checkpoint 'Nothing enforces it yet' --todo 'Write the eviction'")
    cap.stop("I have saved a checkpoint with what remains.")

    assert names() == [NAME] and "Last said: Nothing enforces it yet" in agent().start()


def test_work_that_is_thrown_away_is_dropped(sh, cap, names):
    cap.ask("actually forget the cap, throw it away. we wont do it")
    cap.do("git clean -fq")
    cap.stop("The change is discarded, and the tree is clean.")

    assert names("dropped") == [NAME] and "(uncommitted)" not in sh("cat /scenes/dropped/*")


def test_the_handoff_follows_edits_and_moves_of_the_cards_that_it_names(sh, agent, cap):
    sh(f"sed -i /Document/d /scenes/open/{NAME}.md; mv /scenes/open/{NAME}.md /scenes/open/cap.md")
    assert "Document" not in (text := sh("cat /handoff/latest.md")) and "/scenes/open/cap.md" in text

    agent().turn("Translate the checkout page", "The labels are translated.", "fr.po")
    sh("mv /scenes/open/cap.md /scenes/done/")

    assert "cap.md" not in (text := sh("cat /handoff/latest.md")) and "Translate the checkout page" in text


@pytest.mark.parametrize(("failed", "passed"), [("pytest", "pytest && ruff check"), ("pytest && ruff check", "pytest")])
def test_a_failure_is_settled_by_any_check_of_a_line(agent, cap, failed, passed):
    cap.ask("now evict the oldest files of the spool")
    cap.fail(failed, "FAILED test_spool.py::test_cap\n1 failed in 0.1s")
    cap.run(passed, "3 passed in 0.1s")
    cap.stop()

    assert "Failed when last run" not in agent().start()


@pytest.mark.parametrize(("said", "is_unfinished"), [("ok now it works", False), ("thanks, gotta run", True)])
def test_an_interrupted_turn_is_unfinished_until_the_user_says_that_it_works(agent, cap, said, is_unfinished):
    cap.ask("check the spool again, the cap has no effect")
    cap.call("Read", file_path="spool.py")
    cap.turn(said, "Good.")

    told = agent().start()
    assert ("Unfinished:" in told) == is_unfinished and ("it works" in told) != is_unfinished
