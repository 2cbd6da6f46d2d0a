"""Small episodes for the tests of sleep. The errors are worded as the real tools word them."""

import itertools

PASSED = "Tests:       4 passed, 4 total\n"
_numbers = itertools.count()


def ran(command, output="", code=0):
    return {"tool": "bash", "input": command, "output": output, "exit": code}


def said(text, role="user"):
    return {"role": role, "text": text}


def record(box, repo, *events, task=None, **fields):
    number = next(_numbers)
    episode = {"id": f"run-{number}", "task": task or f"Chore{number} item{number}", "events": list(events), **fields}
    return box.python(repo=repo).record(episode)["path"]


def jest_is_missing(file):
    return [
        ran(f"jest {file}", "bash: line 1: jest: command not found\n", 127),
        ran("ls node_modules/.bin", "jest\n"),
        ran(f"npx jest {file}", PASSED),
    ]


def teach_jest(box, repo, times):
    return [record(box, repo, *jest_is_missing(f"src/part{number}.test.js")) for number in range(times)]


def learnt(sh, state="*"):
    """The text of every lesson and skill, by name."""
    places = f"/learnings/{state}" + " /skills" * (state in ("*", "promoted"))
    files = sh(f"find {places} -type f").split()
    return {file.removesuffix("/SKILL.md").rpartition("/")[2].removesuffix(".md"): sh(f"cat {file}") for file in files}
