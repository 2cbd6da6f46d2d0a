import errno
import stat

import apsw
import pytest

from dhee import DheeError
from dhee.store import database, pointers
from dhee.store.schema import MIGRATIONS


def test_the_store_is_private_and_in_wal_mode(box, sh):
    sh("remember something")

    assert stat.S_IMODE(box.data.stat().st_mode) == 0o700
    assert sh.access.db.value("PRAGMA journal_mode") == "wal"
    assert sorted(path.name for path in box.home.iterdir()) == [".local"]


def test_a_newer_database_is_refused_by_name_and_untouched(box):
    box.dhee("remember", "from the future")
    file = box.data / "dhee.db"
    connection = apsw.Connection(str(file))
    connection.pragma("user_version", len(MIGRATIONS) + 1)
    connection.close()
    before = file.read_bytes()

    for words in (["remember", "x"], ["recall", "x"], ["shell", "ls /memories"], ["status"]):
        done = box.dhee(*words, code=None)
        assert done.returncode and str(file) in done.stderr and "newer release" in done.stderr

    assert box.dhee("doctor", "--fix", code=1).stdout.count("newer release")
    assert file.read_bytes() == before


def test_a_later_migration_is_applied_once_and_keeps_the_data(box, monkeypatch):
    box.dhee("remember", "kept across formats")
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, "CREATE TABLE later (x)"])

    for _ in range(2):
        assert box.shell()("cat /memories/*") == "kept across formats\n"


def test_a_migration_that_fails_leaves_the_old_format(box, monkeypatch):
    box.dhee("remember", "kept")
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, "DROP TABLE passages; nonsense"])

    assert "dhee.db" in box.shell().fails("ls /memories")
    assert "kept" in box.dhee("recall", "kept").stdout


@pytest.mark.parametrize("content", [b"not a database at all, only text" * 100, None])
def test_a_foreign_file_is_named_and_left_alone(box, content):
    file = box.data / "dhee.db"
    box.data.mkdir(parents=True)
    if content:
        file.write_bytes(content)
    else:
        connection = apsw.Connection(str(file))
        connection.execute("CREATE TABLE theirs (x)")
        connection.close()
    before = file.read_bytes()

    assert str(file) in box.dhee("remember", "x", code=1).stderr
    assert file.read_bytes() == before


def test_a_locked_store_says_so(box, sh):
    sh("remember first")
    impatient = database.Database(sh.access.db.path, patience=0.05)

    with sh.access.db.transaction(), pytest.raises(DheeError, match="locked") as raised, impatient.transaction():
        pass

    assert raised.value.errno == errno.EBUSY
    impatient.close()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [('gat = "review"', "did you mean 'gate'"), ('gate = "shut"', "open, review"), ("gate = ", "config.toml")],
)
def test_bad_settings_are_named(box, text, complaint):
    box.configure(text)

    assert complaint in box.shell("mcp").fails("remember x")


def test_the_data_folder_can_be_chosen_and_then_holds_the_settings(box):
    elsewhere = box.home / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "config.toml").write_text('gate = "review"')

    status = box.json("status", env={"DHEE_DATA_DIR": str(elsewhere)})

    assert (status["database"], status["gate"]) == (str(elsewhere / "dhee.db"), "review")
    assert not box.data.exists()


def test_a_pointer_is_read_at_any_offset_and_is_compressed(sh):
    data = b"".join(b"line %d\n" % number for number in range(400_000))
    blocks = (data[start : start + pointers.CHUNK] for start in range(0, len(data), pointers.CHUNK))
    db = sh.access.db

    pointer = pointers.store(db, "B", blocks, at=0, project=None, command="seq", exit_code=0)

    assert pointer.stored < len(data) / 4
    for offset in (0, pointers.CHUNK - 3, 3 * pointers.CHUNK, len(data) - 5, len(data) + 1):
        assert pointers.read(db, pointer, offset, 100) == data[offset : offset + 100]
