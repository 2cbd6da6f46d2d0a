"""The same line gives the same stdout and exit code in Dhee's shell as in bash with GNU's tools on the mount."""

import itertools
import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SCALE, Sandbox

HOUR, DAY = 3600, 86400
CODE = b"""import os

def first(items):
    return items[0] * 2  # a/b or a.b

def second(x):
    print("one", "two\\n")
    return x{1} ^ $x
"""
FILES = {
    "fruit.txt": b"banana\napple\napple\nApple\ncherry\npineapple pie\nfig\nbanana\n",
    "notes.md": b"# Notes\n\n\n## Monday\n- TODO: buy an apple\n- call  Ann\n\n## Tuesday\nrest\nTODO: the end\n",
    "code.py": CODE,
    "prices.csv": b"pear,10,green\nfig,2.5,purple\napple,10,green\nplum,-1,purple\nlime,,green\n",
    "numbers.txt": b"10\n9\n  7\n-3\n2K\n1.5M\n1e3\nnone\n09\n1234567\n-1G\n.5\n\n",
    "versions.txt": b"v1.10\nv1.2\nv1.2~rc1\nv1.2.tar.gz\nv1.02\n.hidden\nv1.2a\nV2\n10\n9\n",
    "mixed.txt": b"\ttab\tstop \r\nbell\x07 \xff\xe9\x7f\n\n  end\t\n",
    "binary.bin": b"\x00\x01needle\x00needle\nhay\n",
    "unended.txt": b"banana\nno newline",
    "empty.txt": b"",
    "patterns.txt": b"^f\nrr\n",
    "script.sed": b"# a comment\n/an/ {\n  s/an/AN/\n  p\n}\n",
    "big.log": b"".join(b"line %d of the long log\n" % number for number in range(50_000)),
    "with space.md": b"spaced\n",
    "café.md": "un café à emporter\n".encode(),
    "Run.sh": b"#!/bin/sh\n",
    ".hidden/secret.md": b"TODO: hide\n",
    "docs/guide.md": b"A guide\nTODO: write it\n",
    "docs/deep/er.md": b"deeper\nTODO: dig\n",
    "docs/deep.md": b"beside the folder\ntodo\n",
    "old/same.txt": b"same\n",
    "new/same.txt": b"same\n",
    "old/code.py": CODE,
    "new/code.py": CODE.replace(b"import os\n\n", b"").replace(b"def s", b"def added():\n    pass\n\ndef s") + b"#",
    "old/spaces.txt": b"a b\nc d\nef\nCase\n",
    "new/spaces.txt": b"a  b\nc d \ne f\ncase",
    "old/gone.txt": b"gone\n",
    "new/added/file.txt": b"added\n",
    "old/both/file.txt": b"1\n",
    "new/both/file.txt": b"2\n",
    "old/kind": b"",
    "new/kind/file.txt": b"now a folder\n",
    "../loop/inner/leaf.txt": b"leaf\n",
}
LINKS = {"to-docs": "docs", "to-notes": "notes.md", "dangling": "nowhere", "../loop/inner/up": ".."}
AGES = {"fruit.txt": 2.5 * DAY, "notes.md": 400 * DAY, "code.py": 2 * HOUR, "prices.csv": 40 * DAY}


def lines_of(name):
    text = (Path(__file__).parent / name).read_text()
    lines = re.split(r"\n(?!\.\.\. )", text)
    return [line.replace("\n... ", "\n") for line in lines if line and not line.startswith("#")]


class Twins:
    def __init__(self, box):
        self.box = box
        self.root = box.mount()
        self.sh = box.shell()
        self._numbers = itertools.count()

    def bash(self, line, folder="lab"):
        script = f"cd {self.root}/memories/{folder}\n{line}"
        done = self.box.bash(script, stdin=b"", code=None, env={"LC_ALL": "C"}, timeout=60)
        return done.stdout, done.returncode

    def dhee(self, line, folder="lab"):
        result = self.sh.shell.execute(f"cd /memories/{folder}\n{line}")
        return result.stdout, result.exit_code

    def agree(self, line):
        assert self.dhee(line) == self.bash(line), line

    def fresh_folder(self):
        name = f"work-{next(self._numbers)}"
        files = {"a.txt": b"one\ntwo\nthree\n", "b.txt": b"bone\nby\n", "sub/c.txt": b"sea\n"}
        write(self.root / "memories" / name, files)
        (self.root / "memories" / name / "none").mkdir()
        return name


def write(folder, files):
    for name, data in files.items():
        path = Path(os.path.normpath(folder / name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def require_gnu_tools():
    for tool in ("ls", "grep", "find", "sed", "diff"):
        version = subprocess.run([tool, "--version"], capture_output=True, check=False, timeout=30).stdout
        if b"GNU" not in version:
            pytest.skip(f"{tool} is not GNU's")


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    require_gnu_tools()
    with Sandbox(tmp_path_factory.mktemp("differential")) as box:
        time.tzset()
        box.without_models()
        twins = Twins(box)
        lab = twins.root / "memories/lab"
        write(lab, FILES)
        (lab / "empty-folder").mkdir()
        (lab / "Run.sh").chmod(0o755)
        for name, target in LINKS.items():
            (lab / name).symlink_to(target)
        for name, age in AGES.items():
            os.utime(lab / name, (time.time() - age,) * 2)
        box.dhee("propose", "Run the tests with bin/test")
        box.dhee("snapshot", "before")
        write(lab, {"docs/guide.md": b"A guide\nTODO: write it well\n", "docs/later.md": b"later\n"})
        yield twins
        assert "unexpected error" not in box.log()


@pytest.mark.parametrize("line", lines_of("reading_lines.txt"))
def test_reading(twins, line):
    if line.startswith("tree") and not shutil.which("tree"):
        pytest.skip("tree is not installed")
    twins.agree(line.replace("ROOT", str(twins.root)))


@pytest.mark.parametrize("line", lines_of("changing_lines.txt"))
def test_changing(twins, line):
    ours, theirs = twins.fresh_folder(), twins.fresh_folder()
    contents = "find . -printf '%y %m %p\\n'; grep -r '' ."

    assert twins.dhee(line, ours) == twins.bash(line, theirs)
    assert twins.dhee(contents, ours) == twins.bash(contents, theirs)


def seeded(examples):
    return settings(derandomize=True, database=None, deadline=None, max_examples=examples * SCALE)


def choice(words):
    return st.sampled_from(words.split())


def some(words, most=3):
    return st.lists(choice(words), max_size=most, unique=True).map(" ".join)


def joined(*parts, between=" "):
    return st.tuples(*(st.just(part) if isinstance(part, str) else part for part in parts)).map(between.join)


def basic(extended):
    return re.sub(r"[(){}|+?]", r"\\\g<0>", extended)


atoms = choice(r"a b p an e T . [a-e] [^a] [[:upper:]] [[:digit:]] \w \W \s \. ,")
repeated = joined(atoms, st.sampled_from(["", "", "", "*", "+", "?", "{2}", "{1,2}"]), between="")
runs = st.lists(repeated, min_size=1, max_size=3).map("".join)
groups = st.one_of(runs, joined("(", runs, "|", runs, choice(") )+ )?"), runs, between=""))
edged = joined(st.sampled_from(["", "", "^"]), groups, st.sampled_from(["", "", "$"]), between="")
words = joined(choice(r"\< \b"), choice(r"a \w+ [a-z]+ . b.*a"), st.sampled_from(["", r"\>", r"\b"]), between="")
regexes = st.one_of(edged, joined(edged, edged, between="|"), words)
texts = choice("fruit.txt notes.md code.py prices.csv numbers.txt unended.txt empty.txt")
several = st.lists(texts, min_size=1, max_size=2).map(" ".join)
counts = st.integers(0, 9).map(str)


@seeded(200)
@given(some("-i -n -v -c -o -w -x -l -L -h -H -b -m2 -A1 -B2 -C1 -q", 4), regexes, st.booleans(), several)
def test_made_up_grep(twins, flags, regex, extended, files):
    twins.agree(f"grep {flags} {'-E' * extended} '{regex if extended else basic(regex)}' {files}")


addresses = st.one_of(choice("1 2 3 5 $ 2~3"), regexes.map("/{}/".format))
selectors = st.one_of(st.just(""), addresses, joined(addresses, st.one_of(addresses, choice("+1 ~2")), between=","))
substitutions = joined(
    "s", regexes, choice(r"X [&] &&\n \U&"), st.sampled_from(["", "g", "2", "gp", "I", "2g"]), between="/"
)
actions = st.one_of(
    substitutions,
    choice("p d = n N P h H g G x y/ab/ba/ {p;p} {n;d}"),
    choice("a i c").map("{} text".format),
)
sed_commands = joined(selectors, st.sampled_from(["", "", "!"]), actions, between="")


@seeded(200)
@given(some("-n -s"), st.lists(sed_commands, min_size=1, max_size=3), several)
def test_made_up_sed(twins, flags, commands, files):
    twins.agree(f"sed -E {flags} {' '.join(f'-e {shlex.quote(each)}' for each in commands)} {files}")


sort_keys = joined("-k", choice("1 2 3 1.2 2.2b 1,1 2,2 2,3 1,2.1"), some("n r f", 1), between="")
filters = st.one_of(
    joined("sort", some("-r -u -f -s -b"), some("-n -h -V", 1), some("-t, -t.", 1), st.just("") | sort_keys),
    joined("uniq", some("-c -d -u -i -f1 -w2")),
    joined(choice("head tail"), joined(choice("-n -c -n+ -n- -c+ -c-"), counts, between="")),
    joined("wc", some("-l -w -c -m -L")),
    joined("cat", some("-n -b -s -A -E -T -v")),
)


@seeded(200)
@given(several, st.lists(filters, min_size=1, max_size=3))
def test_made_up_pipelines(twins, files, stages):
    twins.agree(" | ".join([f"cat {files}", *stages]))


@seeded(60)
@given(some("-l -a -A -d -R -t -r -S -h -F -p -L", 4), some(". docs to-docs to-notes *.txt missing old/"))
def test_made_up_ls(twins, flags, operands):
    twins.agree(f"ls {flags} {operands}")


find_tests = st.recursive(
    st.sampled_from(
        ["-name '*.md'", "-type f", "-type d", "-empty", "-size +1", "-path '*/d*'", "-prune", "-print", "-false"]
    ),
    lambda inner: st.one_of(
        joined("!", inner), joined(inner, st.sampled_from(["", "-a", "-o"]), inner), joined(r"\(", inner, r"\)")
    ),
    max_leaves=5,
)


@seeded(60)
@given(some("-L", 1), st.sampled_from(["", "-maxdepth 1", "-mindepth 2"]), find_tests)
def test_made_up_find(twins, links, depth, tests):
    twins.agree(f"find {links} . {depth} {tests}")


pieces = choice(r"""a 'b;c' "d'e" \* * ? .md *.txt docs/ [cd] {x,y} {1..2} '' "\"" \\ $'\t' , { } - [ ]""")


@seeded(100)
@given(st.lists(st.lists(pieces, min_size=1, max_size=4).map("".join), min_size=1, max_size=3))
def test_made_up_words(twins, typed):
    twins.agree(f"echo {' '.join(typed)}")


new_lines = st.lists(st.sampled_from([b"\n", b"added\n", b"    pass\n", b"import os\n"]), max_size=3)


@seeded(100)
@given(st.lists(st.tuples(st.integers(0, 24), st.integers(0, 3), new_lines), max_size=3), some("-u -U1", 1))
def test_made_up_edits(twins, edits, flags):
    lines = (CODE + FILES["notes.md"] + FILES["fruit.txt"]).splitlines(keepends=True)
    before = b"".join(lines)
    for place, removed, added in edits:
        lines[place : place + removed] = added
    write(twins.root / "memories/edits", {"before": before, "after": b"".join(lines)})

    twins.agree(f"diff {flags} ../edits/before ../edits/after")
