"""What a call is for. The policy is tuned for each tool, intent and file type."""

import os
import re

from dhee.store.calls import Bucket

_BY_KIND = {
    "test": ("pytest", "unittest", "jest", "vitest", "go test", "cargo test"),
    "build": ("build", "install"),
    "data": ("json", "jsonl", "csv"),
    "doc": ("markdown", "report"),
    "source": ("diff", "git log", "git status", "grep"),
}
_BY_PATH = {
    "test": r"(?:^|/)(?:tests?|spec|__tests__)/|(?:^|/)test_|[._](?:test|spec)\.\w+$|conftest",
    "build": r"(?:^|/)(?:makefile|dockerfile|cmakelists\.txt|build(?:\.gradle|\.rs)?|setup\.py|pom\.xml)$"
    r"|\.lock$|-lock\.|\.github/",
    "config": r"\.(?:toml|ya?ml|ini|cfg|conf|env|properties)$|(?:^|/)(?:\.\w+rc|package\.json|[\w.]*(?:config"
    r"|settings)[\w.]*)$",
    "doc": r"\.(?:md|mdc|mdx|rst|txt|adoc|html?)$|(?:^|/)(?:readme|license|changelog)$",
    "data": r"\.(?:json|jsonl|ndjson|csv|tsv|xml|sql|log|parquet)$",
}


def classify(tool: str, file: str, kind: str) -> Bucket:
    """`kind` is the class of its digest."""
    from dhee.router.digests.classes.source import LANGUAGES, is_source

    ending = os.path.splitext(file)[1].lower().lstrip(".")
    intent = next((intent for intent, pattern in _BY_PATH.items() if file and re.search(pattern, file.lower())), None)
    if intent is None and (is_source(file) or kind in LANGUAGES):
        intent = "source"
    intent = intent or next((intent for intent, kinds in _BY_KIND.items() if kind in kinds), "other")
    return Bucket(tool, intent, ending if re.fullmatch(r"[a-z0-9]{1,10}", ending) else "none")
