"""Runs the manual's examples, each page in a new home with a mount and a project named shop.

A `console` block must print what it shows, where `...`, a pointer and a digest's line numbers stand for any text. A
block under a comment that names another test is left to that one.
"""

import json
import lzma
import re
import runpy
import socket
import sys

import pytest
from episodes import jest_is_missing
from markdown_it import MarkdownIt
from support import ROOT

from dhee.store import settings

PAGES = [ROOT / "README.md", ROOT / "AGENTS.md", *sorted((ROOT / "docs").glob("*.md"))]
CART = """import pytest

@pytest.mark.parametrize("n", range(212))
def test_item(n):
    pass

def test_total():
    assert 11 == 12
"""


def examples(page):
    tokens = MarkdownIt().parse(page.read_text())
    return [
        (token.info, token.content)
        for before, token in zip(tokens, tokens[1:], strict=False)  # noqa: RUF007
        if token.type == "fence" and token.info in ("console", "sh", "python", "toml", "json")
        if not (before.type == "html_block" and "tests/" in before.content)
    ]


@pytest.fixture
def shop(box, mount):
    shop = box.repo("shop")
    (shop / "docs").mkdir()
    (box.home / ".hermes").mkdir()
    for name in ("CLAUDE.md", "NOTES.txt", "docs/guide.md"):
        (shop / name).write_text("Indent with tabs.\n")
    (shop / "test_cart.py").write_text(CART)
    runs = "".join(json.dumps({"events": jest_is_missing(f"src/{name}.test.js")}) + "\n" for name in ("cart", "vat"))
    (shop / "jest.jsonl").write_text(runs)
    (shop / "runs.jsonl.xz").write_bytes(lzma.compress(runs.encode()))
    box.bash("git init -q --bare you/memory.git; git config --global url.$HOME/.insteadOf git@example.com:")
    return shop


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


def replay(box, shop, transcript):
    steps = [step.partition("\n") for step in re.split(r"(?m)^\$ ", transcript)[1:]]
    script = "exec 2>&1; trap 'kill $(jobs -p) 2>/dev/null' EXIT\n" + "".join(
        f"{line}\nprintf '\\0'\n" for line, _, _ in steps
    )
    printed = box.bash(script, cwd=shop, code=None).stdout.split("\0")
    for (line, _, shown), output in zip(steps, printed, strict=False):
        parts = re.split(r"\.\.\.\n?|(?<=\b[A-Z]-)[0-9a-f]{10}|(?m:^\d+(?=: )|^\d+ of \d+)", shown.strip())
        assert re.fullmatch(".*".join(map(re.escape, parts)), output.strip(), re.DOTALL), f"$ {line}\n{output}"
    assert len(printed) > len(steps)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_work(box, shop, page):
    for language, text in examples(page):
        if language == "console":
            replay(box, shop, text.replace("7433", free_port()))
        elif language == "sh":
            box.run("bash", "-ec", text, cwd=shop)
        elif language == "python":
            assert "FastAPI" in box.run(sys.executable, "-c", text, cwd=shop).stdout
        elif language == "toml":
            assert settings.parse(page.name, text.encode()) != settings.Settings()
        else:
            assert box.python(repo=shop).record(json.loads(text))["result"] == "added"


def test_the_cli_page_is_current():
    generator = runpy.run_path(str(ROOT / "docs/generate.py"))
    assert generator["PAGE"].read_text() == generator["render"](), "run: python docs/generate.py"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


def test_the_readme_lists_every_page_and_the_manual_every_setting():
    readme, manual = (ROOT / "README.md").read_text(), (ROOT / "docs/settings.md").read_text()
    assert [page.name for page in PAGES[2:] if f"](docs/{page.name}) |" not in readme] == []
    assert [key for key in settings.Settings._fields if f"`{key}`" not in manual] == []
