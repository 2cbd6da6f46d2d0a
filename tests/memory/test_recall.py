import pytest

OTHERS = [
    "The staging database is reset every night",
    "Use pnpm rather than npm",
    "The project logo is blue",
    "Commit messages are in the imperative",
    "CI runs on every pull request",
    "The web team meets on Tuesdays",
    "Secrets live in the vault",
    "Timestamps are stored in UTC",
    "Prefer small pull requests",
    "The cache is Redis",
    "The project uses Postgres 15",
    "Web assets live in static",
    "This project uses poetry",
    "The default branch is main",
    "Releases are tagged on Thursdays",
    "Feature flags expire after a month",
    "Money is kept in integer cents",
    "Emails are sent through a queue",
    "Docs are built with MkDocs",
    "Indent with four spaces",
]


def test_a_note_is_found_by_meaning(box):
    dhee = box.python()
    for note in (*OTHERS[:10], "User prefers FastAPI over Flask", *OTHERS[10:]):
        dhee.remember(note)

    assert dhee.recall("what web framework does this project use?")[0]["memory"] == "User prefers FastAPI over Flask"


def test_with_no_model_it_answers_by_keyword_and_says_so(box):
    box.without_models()
    box.dhee("remember", "The cache is Redis")

    done = box.dhee("recall", "redis")

    assert "The cache is Redis" in done.stdout
    assert "keyword only" in done.stderr and "DHEE_OFFLINE" in done.stderr
    assert "DHEE_OFFLINE" in box.dhee("index", code=1).stderr


@pytest.mark.parametrize(
    ("note", "query"),
    [
        ("人工智能技术发展迅速", "技术"),
        ("テストはコンテナで実行する", "コンテナ"),
        ("Call parseHttpResponse first", "http response"),
        ("Call parse_http_response first", "parseHttpResponse"),
        ("Le café est fermé", "cafe"),
        ("We write c++ here", "c++"),
        ("what's in a.b-c", 'what\'s "a.b-c" NEAR( AND * OR ^ {x}: -'),
    ],
)
def test_keywords_are_found_in_any_script_and_a_query_is_only_text(box, note, query):
    box.without_models()
    dhee = box.python()
    dhee.remember("Something else entirely")
    dhee.remember(note)

    assert [hit["memory"] for hit in dhee.recall(query)] == [note]


@pytest.mark.parametrize("query", ['"', "*", "()", "\ud800", "NOT", "a" * 100_000])
def test_no_query_is_an_error(box, query):
    dhee = box.python()
    dhee.remember("a note")

    assert isinstance(dhee.recall(query), list)


def test_a_hit_has_the_documented_fields(box):
    box.python().record({"id": "run-17", "at": "2026-03-01T09:30:00Z", "events": [{"role": "user", "text": "Fix it"}]})

    [hit] = box.json("recall", "fix")["results"]

    assert hit == {
        "id": hit["id"],
        "memory": "Fix it",
        "score": hit["score"],
        "path": "/episodes/2026-03-01/fix-it.md",
        "kind": "episode",
        "title": "Fix it",
        "at": "2026-03-01T09:30:00Z",
        "source": "run-17",
    }


def test_search_is_a_folder_of_ranked_links(sh):
    sh("remember 'Run bin/test for the tests'; remember 'The cache is Redis'")

    assert sh("ls /search/bin%2Ftest").startswith("01-run-bin-test-for-the-tests.md\n")
    assert sh("cat /search/redis/01-*") == "The cache is Redis\n"
    assert sh("ls /search/") == sh("ls /context/") == sh("ls /why") == ""
    assert not sh.run("ls /search/.git").ok
