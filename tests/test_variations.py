"""Files as editors and other systems save them give what a clean one gives."""

import json
import unicodedata

import pytest
from episodes import jest_is_missing

SAVED = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
}
SKILL = "---\nname: ship\ndescription: Ships the café\n---\n"
SKILL += "## Steps\n\n```sh\nmake test N={n}\n```\n\n## Slots\n\n- `n` (number)\n"


@pytest.fixture(params=SAVED)
def save(request, box):
    box.without_models()

    def save(path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(SAVED[request.param](text))
        return path

    return save


def test_a_skill(box, save):
    box.dhee("skill", "import", save(box.home / "ship/SKILL.md", SKILL))
    skill = box.json("skill", "show", "ship")
    assert (skill["description"], skill["steps"], skill["slots"]) == (
        "Ships the café",
        ["make test N={n}"],
        {"n": "number"},
    )


def test_the_settings(box, save):
    save(box.config, '# café\ngate = "review"\n\n[llm_urls]\nlab = "http://lab.example/v1"\n')
    settings = box.place.settings()
    assert (settings.gate, settings.llm_urls) == ("review", {"lab": "http://lab.example/v1"})


def test_an_episode_log(box, sh, save):
    task = unicodedata.normalize("NFD", "Café total")
    runs = ({"at": "2026-03-01", "task": task, "events": jest_is_missing(file)} for file in ("a.js", "b.js"))
    box.dhee(
        "import",
        "episodes",
        save(box.home / "runs.jsonl", "".join(json.dumps(run, ensure_ascii=False) + "\n" for run in runs)),
    )
    assert sh("ls /episodes/2026-03-01") == "café-total-2.md\ncafé-total.md\n" and "use-npx-jest" in sh("sleep")


def test_an_entry_log(box, save):
    app = box.repo()
    save(app / ".dhee/context/entries.jsonl", '{"id": "a", "content": "Café"}\n{"id": "b", "content": "Tea"}\n')
    listed = box.json("team", "list", cwd=app)
    assert sorted(entry["content"] for entry in listed["entries"]) == ["Café", "Tea"] and listed["bad_lines"] == []


@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        ("claude-code", ".claude/settings.json", '{\n  "model": "café"\n}\n'),
        ("codex", ".codex/config.toml", 'model = "café"\n'),
    ],
)
def test_a_hosts_settings_are_wired_and_come_back_whole(box, save, host, name, text):
    before = (file := save(box.home / name, text)).read_bytes()
    box.dhee("install", "--harness", host)
    assert "dhee-" in file.read_text() and "café" in file.read_text()
    box.dhee("uninstall")
    assert file.read_bytes() == before


def test_indented_json_is_named_as_the_cause(box):
    indented = json.dumps([{"events": jest_is_missing("a.js")}], indent=1)
    assert "one record a line" in box.dhee("import", "episodes", "-", stdin=indented, code=1).stderr


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("ship/SKILL.md", SKILL, ["skill", "import", "ship"]),
        ("../.config/dhee/config.toml", 'gate = "review"\n', ["status"]),
        ("runs.jsonl", '{"events": [{"role": "user", "text": "Café"}]}\n', ["import", "episodes", "runs.jsonl"]),
        (".dhee/context/entries.jsonl", '{"id": "a", "content": "Café"}\n', ["team", "list"]),
        ("../.claude/settings.json", '{"model": "café"}\n', ["install", "--harness", "claude-code"]),
        ("../.codex/config.toml", 'model = "café"\n', ["install", "--harness", "codex"]),
    ],
)
def test_a_file_in_utf_16_is_named_as_the_cause_and_left_alone(box, name, text, words):
    (file := (app := box.repo()) / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-16")

    complaint = box.dhee(*words, cwd=app, code=None).stderr

    assert file.name in complaint and "UTF-8" in complaint and file.read_text("utf-16") == text
