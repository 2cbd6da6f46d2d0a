"""What each release stored opens whole."""

import json
from pathlib import Path

import apsw
import pytest

from dhee.store.schema import MIGRATIONS

FORMATS = [Path(__file__).parent / f"format-{number}" for number in range(1, len(MIGRATIONS) + 1)]
each_format = pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)


def schema(connection):
    return sorted(connection.execute("SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL"))


@pytest.fixture
def stored(box, folder):
    box.data.mkdir(0o700, parents=True)
    connection = apsw.Connection(str(box.data / "dhee.db"))
    connection.pragma("journal_mode", "WAL")
    connection.execute((folder / "store.sql").read_text()).fetchall()
    yield connection
    connection.close()


@each_format
def test_a_released_migration_is_unchanged(stored):
    fresh = apsw.Connection(":memory:")
    fresh.execute("".join(MIGRATIONS[: stored.pragma("user_version")])).fetchall()
    assert schema(fresh) == schema(stored)


@each_format
def test_the_store_opens_whole_and_goes_on(box, stored, folder):
    sh = box.shell()
    answers = json.loads((folder / "answers.json").read_text())

    assert {line: sh(line) for line in answers} == answers

    assert "Deploy on Tuesdays" in sh("cat /history/projects/shop/context/deploy-on-tuesdays.md/*")
    assert box.json("review")["requests"][0]["path"] == "/memories/style.md"
    shop = box.shell(repo=box.repo("elsewhere", remote="https://example.com/team/shop"))
    assert "Ask about VAT" in shop("context 'add vat'") and "npx jest" in shop("context 'jest: command not found'")
    assert shop("undo /memories/x.md; remember 'One more'; sleep --dry-run") and sh("cat /memories/x.md") == "gone\n"
    checks = {check["check"]: check["state"] for check in box.json("doctor", code=None)["checks"]}
    assert checks["database"] == "ok"


@each_format
def test_the_logs_in_git_load(box, folder):
    shop = box.repo("shop")
    box.bash(f"mkdir -p .dhee/context; cp {folder}/team.jsonl .dhee/context/entries.jsonl", cwd=shop)
    listed = box.json("team", "list", cwd=shop)
    assert len(listed["entries"]) == 2 and listed["bad_lines"] == []

    private = box.repo("private")
    box.bash(
        f"cp {folder}/sync.jsonl entries.jsonl; git add .; git commit -qm x; git checkout -q --detach", cwd=private
    )
    assert box.json("sync", private)["notices"] == []
    sh = box.shell(repo=shop)
    assert sh("cat /memories/style.md") == "Indent with spaces\n" and "Half done" in sh("cat /handoff/latest.md")
    assert "6 good of 6" in sh("why shop-use-npx-jest")
