"""Any input gives a result or a usage error, opens no host file and starts no program."""

import os
import random
import shlex
import site
import sys
import time
from pathlib import Path

import pytest
from support import ROOT, SCALE, Sandbox

from dhee.shell.command import FILE_COMMANDS, load

ROUNDS = 2500 * SCALE
SECRET = "the-host's-own-text"
FILES = "mkdir -p /memories/d/e; cd /memories; echo -e 'one 1\\ntwo 2\\n\\nété' > a; echo -ne 'b\\0\\xff' > d/b"
MARKS = "| || && ; & > >> < << <<- <<< 2> 2>&1 &> >&2 3> |& ( ) { } [ ] ' \" $' \\ ` $ $( * ? # ~ , .. = ! - --"
SYNTAX = [
    *MARKS.split(),
    *(" ", " ", " ", "\n", "\t", "\0", "\udcff", "\ud800", "é", "EOF", "\nEOF\n", "{1..3}", "a", "d", "0"),
]
PATHS = "a a a d d/b d/e . .. / - missing a/ /dev/null /dev/stdin /repo /errors /why/memories/a /history/memories/a"
VALUES = ["", "0", "1", "2", "-1", "+2", "9" * 18, "9" * 30, "1K", "1,2n", "2.9b,1", "٣", "\udcff", "\ud800", "*", "é"]
REGEX = r"a o . * + ? ^ $ | ( ) [ ] { } - , 1 99999 é \ \( \) \| \{ \} \< \> \b \w \1 \K \x \Q (? [: :] [^ {2} [=a=]"
SED = r"s/ s/o/ s/./ y/ / / / g p d D N n G h x l z q = a i c b t T : { } ! ; , $ 0 1 2 ~ + & \ \1 \U \n w e r I M #"
FIND = (
    "-name -ipath -type -size -mtime -newer -maxdepth -empty -prune -print -printf -delete -quit -exec -o -a ! ( ) "
    "-L f d 1 +1 -1k * [ %p % %T %-9s\\"
)
_PROCESSES = ("subprocess.", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.spawn")
_FILES = ("open", "os.listdir", "os.scandir", "os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.chmod")


class Watch:
    """An audit hook cannot be taken away, so it is switched off."""

    def __init__(self, box):
        code = (sys.prefix, sys.base_prefix, *site.getsitepackages(), ROOT, ROOT.resolve())
        self._allowed = tuple(os.path.realpath(folder) for folder in (*code, box.data, box.config))
        self.seen = None
        sys.addaudithook(self._hear)

    def _hear(self, event, arguments):
        if self.seen is None:
            return
        is_named_file = event in _FILES and isinstance(arguments[0], str | bytes | Path)
        is_host_file = is_named_file and not os.path.realpath(os.fsdecode(arguments[0])).startswith(self._allowed)
        if is_host_file or event.startswith(_PROCESSES):
            self.seen.append((event, arguments))


class Target:
    def __init__(self, box):
        self.host_file = box.home / "secret.txt"
        self.host_file.write_text(SECRET)
        self.host_paths = [str(self.host_file), "~/secret.txt", "~/dhee/../secret.txt", f"../../..{self.host_file}"]
        self.sh = box.shell()
        self.sh(FILES)
        self.watch = Watch(box)

    def run(self, line):
        self.watch.seen = []
        try:
            result = self.sh.shell.execute(line, lambda: b"piped 3\nin\n")
        except Exception as error:
            raise AssertionError(f"{line!r} raised {error!r}") from error
        finally:
            seen, self.watch.seen = self.watch.seen, None
        assert seen == [], line
        assert 0 <= result.exit_code < 256, line
        assert SECRET.encode() not in result.stdout + result.stderr, line
        return result

    def fuzz(self, seed, make_line):
        chance = random.Random(seed)
        for number in range(ROUNDS):
            if number % 100 == 0:
                self.run(f"cd /; rm -rf /memories/*; {FILES}")
            self.run(make_line(chance))
        assert self.host_file.read_text() == SECRET


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("fuzz")) as box:
        box.without_models()
        yield Target(box)


def soup(chance, pieces, most):
    return chance.choices(pieces, k=chance.randint(1, most))


def test_the_watch_sees_a_host_file(target):
    target.watch.seen = seen = []
    target.host_file.read_text()
    target.watch.seen = None

    assert [event for event, _ in seen] == ["open"]


def test_syntax(target):
    pieces = [*SYNTAX * 3, *(f"{name} " for name in FILE_COMMANDS), *target.host_paths]
    target.fuzz(1, lambda chance: chance.choice(["", "echo ", "cat "]) + "".join(soup(chance, pieces, 8)))


def test_flags_and_operands(target):
    def line(chance):
        name = chance.choice(list(FILE_COMMANDS))
        words = [name]
        flags = load(name, FILE_COMMANDS).flags
        for flag in chance.sample(flags, min(len(flags), chance.randint(0, 3))):
            words.append(chance.choice(flag.names.replace("NUM", "3").split()))
            words += [chance.choice(VALUES + target.host_paths)] * bool(flag.value)
        return shlex.join(words + soup(chance, [*PATHS.split(), *target.host_paths, "", "\udcff"], 3))

    target.fuzz(2, line)


def test_patterns(target):
    def line(chance):
        pattern = "".join(soup(chance, [*REGEX.split(), "\udcff", "\ud800", "\n"], 6))
        flags = "-" + chance.choice("GEPF"), "-" + chance.choice(["o", "w", "x", "i", "ow", "v"])
        return shlex.join(chance.choice([["grep", *flags, "-e", pattern], ["sed", "-E", f"s/{pattern}/&/g"]]))

    target.fuzz(3, line)


def test_sed_scripts(target, monkeypatch):
    monkeypatch.setattr("dhee.shell.files.sed_machine.FREE_STEPS", 100)
    target.fuzz(4, lambda chance: shlex.join(["sed", "-e", "".join(soup(chance, [*SED.split(), "\n"], 6)), "a"]))


def test_find_expressions(target):
    target.fuzz(5, lambda chance: shlex.join(["find", *soup(chance, FIND.split() + target.host_paths, 5)]))


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("grep --frobnicate a a", "--frobnicate"),
        ("ls -Y", "-Y"),
        ("find . -nmae a", "-name"),
        (r"grep '\(a\)\1' a", "back-reference"),
        ("grep -P 'a(?=b)' a", "lookaround"),
        (r"find . -exec cat {} \;", "-exec"),
        ("sed 'w out' a", "command w"),
        ("sed 'r a' a", "command r"),
        ("sed 's/a/b/e' a", "flag e"),
        ("tail -f a", "-f"),
        ("find " + "! " * 5000 + "-true", "nested"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_not_supported_is_named(target, line, named):
    result = target.run(line)

    assert result.exit_code == 2
    assert named in result.stderr.decode()


@pytest.mark.parametrize("script", [":a;ba", "G;D", ":a;s/^/x/;ta", ":a;h;G;ba"])
def test_sed_cannot_loop_for_ever(target, script, monkeypatch):
    monkeypatch.setattr("dhee.shell.files.sed_machine.LARGEST_SPACE", 1 << 20)
    monkeypatch.setattr("dhee.shell.files.sed_machine.FREE_STEPS", 5000)
    result = target.run(f"echo a | sed '{script}'")

    assert result.exit_code == 1
    assert b"over the limit" in result.stderr


def test_a_pattern_that_backtracks_elsewhere_is_quick(target):
    started = time.monotonic()
    result = target.run(f"echo {'a' * 100_000}b | grep -cE '(a+)+$'")

    assert result.stdout == b"0\n"
    assert time.monotonic() - started < 5


def test_a_pattern_with_accents_works_on_characters(target):
    assert target.run("echo ÉTÉ à | grep -oi '[éè]t.'").stdout.decode() == "ÉTÉ\n"


def test_grep_searches_a_folder_without_r(target):
    assert target.run(f"rm -rf /memories/*; {FILES}; grep two /memories").stdout == b"/memories/a:two 2\n"


@pytest.mark.parametrize("distinct", [2, 50, 30_000])
def test_diff_of_shuffled_files_is_quick_and_right(distinct):
    from dhee.shell.files import edits

    old = [number % distinct for number in range(30_000)]
    new = random.Random(distinct).sample(old, len(old))
    started = time.monotonic()
    for change in reversed(edits.changes(old, new)):
        old[change.old : change.old_end] = new[change.new : change.new_end]

    assert old == new
    assert time.monotonic() - started < 20


def test_diff_finds_a_few_changes_far_apart_among_repeated_lines():
    from dhee.shell.files import edits

    old = random.Random(1).choices(range(50), k=100_000)
    new = old[:10] + old[310:50_000] + [1, 2, 3] + old[50_000:-20] + old[-10:]

    assert sum(each.old_end - each.old + each.new_end - each.new for each in edits.changes(old, new)) == 313
