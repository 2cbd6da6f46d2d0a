"""A feature is one folder: what it declares reaches every door, with no other edit."""

import ast
import asyncio
import graphlib
import inspect
import re
import shutil
import sys

import grimp
import pytest
from mcp import Client, StdioServerParameters
from support import BIN, ROOT

from dhee.memory.core import registry
from dhee.memory.core.declarations import Late
from dhee.shell.command import FILE_COMMANDS

RHYME = "Hickory dickory dock, the mouse ran up the clock"
FLOORS = ("integrations", "shell", "vfs", "router", "memory", "store")


@pytest.fixture
def toy(box, tmp_path):
    """Every program that the box starts runs a copy of Dhee which has one more file."""
    shutil.copytree(ROOT / "dhee", tmp_path / "copy/dhee")
    (tmp_path / "copy/dhee/memory/toy").mkdir()
    shutil.copy(ROOT / "tests/toy_feature.py", tmp_path / "copy/dhee/memory/toy/feature.py")
    box.setenv("PYTHONPATH", tmp_path / "copy")
    return lambda line, **options: box.dhee("shell", line, **options).stdout


def test_its_verb_is_in_the_shell_the_cli_and_their_help(box, toy):
    assert toy(f"rhyme '{RHYME}'") == "/rhymes/hickory.md\n"
    assert box.json("rhyme", "--times", "2", stdin="Baa baa") == {"path": "/rhymes/baa.md"}

    assert toy("cat /rhymes/baa.md") == "Baa baa\nBaa baa\n"
    assert "Keep a rhyme." in box.dhee("--help").stdout and "Keep a rhyme." in toy("help")
    assert "--times N" in box.dhee("rhyme", "--help").stdout
    assert "whole number" in box.dhee("rhyme", "--times", "x", "Baa", code=2).stderr
    assert "2 rhymes" in box.dhee("status").stdout


def test_its_documents_are_found_injected_exported_undone_and_forgotten(box, toy):
    path = toy(f"rhyme '{RHYME}'").strip()

    assert box.json("recall", "which animal climbed a timepiece")["results"][0]["path"] == path
    block = toy("context --start")
    assert f'<rhyme path="{path}">{RHYME}</rhyme>' in block
    assert "only Dhee's own" in box.dhee("remember", block.splitlines()[1], code=2).stderr
    box.dhee("export", "out")
    assert (box.home / f"out{path}").read_text() == f"{RHYME}\n"
    toy(f"mkdir /rhymes/old; mv {path} /rhymes/old/; rm -r /rhymes/old; undo /rhymes/old; undo /rhymes/old/hickory.md")
    assert toy(f"cat {path}") == f"{RHYME}\n"
    assert toy(f"forget {path}") == f"forgot {path}\n"
    assert not any(b"dickory" in file.read_bytes() for file in box.data.rglob("*") if file.is_file())


def test_its_computed_area_is_listed_without_being_read_and_keeps_grep_out(box, toy):
    assert " 9 " in toy("ls -l /songs") and " 9 " in toy("ls -l /songs/chorus")
    assert toy("grep -r 'la la' /", code=1) == ""
    assert not (box.data / "chorus-was-read").exists()

    assert toy("grep -r 'la la' /songs") == "/songs/chorus:la la la\n"


def test_it_is_on_the_mount(box, toy):
    mount = box.mount()
    box.bash(f"echo '{RHYME}' > {mount}/rhymes/clock.md; echo 'rhyme Baa baa' > {mount}/ctl", timeout=30)

    assert box.bash(f"ls {mount}/rhymes; cat {mount}/songs/chorus", timeout=30).stdout == "baa.md\nclock.md\nla la la\n"
    assert "kind: rhyme" in toy("why /rhymes/clock.md")


def test_it_is_there_over_mcp_and_behind_the_gate(box, toy):
    async def ask(*calls):
        async with Client(StdioServerParameters(command=f"{BIN}/dhee-mcp", env=box.env)) as client:
            return [(await client.call_tool(tool, arguments)).content[0].text for tool, arguments in calls]

    made, found = asyncio.run(ask(("dhee_shell", {"command": f"rhyme '{RHYME}'"}), ("recall", {"query": "mouse"})))
    assert made == "/rhymes/hickory.md\n" and found.startswith("/rhymes/hickory.md")

    box.configure('gate = "review"')
    lines = ("echo Baa > /rhymes/baa.md", "rhyme Twinkle twinkle", "mkdir /rhymes/old")
    *refused, made = asyncio.run(ask(*(("dhee_shell", {"command": line}) for line in lines)))
    assert all("waits as /learnings/candidates/" in reply for reply in refused)
    assert (made, toy("ls /rhymes")) == ("", "hickory.md\nold\n")


def test_every_function_that_a_declaration_names_exists():
    def named(thing):
        if isinstance(thing, Late):
            yield thing
        elif isinstance(thing, list | tuple):
            yield from (late for part in thing for late in named(part))

    found = list(named(registry.features()))
    assert len(found) > 50
    for late in found:
        assert callable(late.load()) or late.load().name == late.name


def test_no_two_features_declare_one_name():
    features = registry.features()
    for names in (
        [kind.name for feature in features for kind in feature.kinds],
        [verb.name for feature in features for verb in feature.verbs] + list(FILE_COMMANDS),
        [area.pattern for area in registry.areas()],
    ):
        assert len(names) == len(set(names))


def test_every_area_has_a_path_and_a_kind_that_exists():
    for area in registry.areas():
        assert area.kind is None or area.kind in registry.kinds()
        for pattern in (area.pattern, *(route.pattern for route in area.routes)):
            assert re.fullmatch(r"/|(/([\w.-]+|\{\w+(\.\.\.)?\}))+", pattern)


@pytest.mark.parametrize("name", registry.verbs())
def test_a_verb_has_help_and_flags_that_a_command_line_can_give(name):
    verb = registry.verb(name)
    parameters = inspect.signature(verb.run).parameters

    assert verb.run.__doc__
    for parameter, flag in verb.flags.items():
        wanted = parameters[parameter].annotation
        if flag.value:
            assert wanted in [option for kind in (int, str, list[str]) for option in (kind, kind | None)]
        else:
            assert isinstance(flag.means, wanted)


def test_finding_the_features_loads_none_of_their_code(box):
    script = "import sys; from dhee.memory.core import registry; registry.features(); print(*sys.modules)"
    loaded = [name.split(".") for name in box.run(sys.executable, "-c", script).stdout.split()]

    assert {name[3] for name in loaded if name[:2] == ["dhee", "memory"] and name[3:] and name[2] != "core"} == {
        "feature"
    }


def test_no_module_imports_itself_through_others_even_late():
    graph = grimp.build_graph("dhee", exclude_type_checking_imports=True, cache_dir=None)

    order = graphlib.TopologicalSorter(
        {name: graph.find_modules_directly_imported_by(name) - {name} for name in graph.modules}
    )

    assert len(list(order.static_order())) == len(graph.modules)  # A cycle raises, and is named.


def test_few_files_compare_a_documents_kind():
    """What differs between kinds is a field of `Kind`."""
    kinds = {name.upper().replace("-", "_") for name in registry.kinds()}

    def compares(node):
        words = {getattr(part, "attr", None) or getattr(part, "id", None) for part in ast.walk(node)}
        return isinstance(node, ast.Compare) and "kind" in words and words & kinds

    files = [file for floor in FLOORS for file in (ROOT / floor).rglob("*.py")]
    comparing = [str(f.relative_to(ROOT)) for f in files if any(map(compares, ast.walk(ast.parse(f.read_text()))))]
    assert 0 < len(comparing) <= 8, comparing
