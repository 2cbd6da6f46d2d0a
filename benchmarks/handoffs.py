"""Replays real conversations through the hooks up to a cut, and writes what the next agent is told at its start.

A line of the input is {"id", "cwd", "cut", "events"}. An event is {"type": "prompt" or "stop", "text"}, or
{"type": "tool", "name", "input", "output", "exit"} in Claude Code's terms. `cut` is how many of them are replayed.
"""

import argparse
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from harness import DHEE, load, run, temporary_home, write_results

GIT = ["git", "-c", "user.name=replay", "-c", "user.email=replay@example.com"]


def act(tool: dict[str, Any], app: Path) -> None:
    """No command is run. An edit changes its file, and a commit takes all changes, so that git has something to say."""
    path, command = Path(str(tool["input"].get("file_path", "/"))), str(tool["input"].get("command", ""))
    if tool["name"] in ("Edit", "Write", "MultiEdit") and (file := app / path).resolve().is_relative_to(app):
        if not file.is_dir() and not any(parent.is_file() for parent in file.parents):
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("a") as opened:
                opened.write("changed\n")
    elif not tool["exit"] and (said := re.search(r"""git commit.*?-a?m ["'](?:\$\(cat <<.*\n)?([^\n"]+)""", command)):
        run(["git", "add", "-A"], app)
        run([*GIT, "commit", "-q", "--allow-empty", "-m", said[1]], app)


def payload(event: dict[str, Any]) -> dict[str, object]:
    if event["type"] == "prompt":
        return {"hook_event_name": "UserPromptSubmit", "prompt": event["text"]}
    if event["type"] == "stop":
        return {"hook_event_name": "Stop", "last_assistant_message": event["text"]}
    call = {"tool_name": event["name"], "tool_input": event["input"]}
    if event["exit"]:
        return call | {
            "hook_event_name": "PostToolUseFailure",
            "error": f"Exit code {event['exit']}\n{event['output']}",
        }
    response = {"stdout": event["output"]} if event["exit"] == 0 and event["name"] == "Bash" else event["output"]
    return call | {"hook_event_name": "PostToolUse", "tool_response": response}


def replay(conversation: dict[str, Any], home: Path, hook: str) -> str:
    run(["git", "init", "-q", "-b", "main", app := home / "app"])

    def send(session: str, fields: dict[str, object]) -> str:
        given = json.dumps({"session_id": session, "cwd": str(app), **fields})
        reply = subprocess.run([hook, "claude-code"], input=given, capture_output=True, text=True, check=True).stdout
        return str(json.loads(reply).get("hookSpecificOutput", {}).get("additionalContext", ""))

    moved = json.dumps(conversation["events"][: conversation["cut"]]).replace(
        json.dumps(conversation["cwd"])[1:-1], str(app)
    )
    for event in json.loads(moved):
        if event["type"] == "tool":
            act(event, app)
        send("replayed", payload(event))
    return send("next", {"hook_event_name": "SessionStart", "source": "startup"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", type=Path)
    parser.add_argument("--hook", default=f"{DHEE}-hook", help="the dhee-hook to try, such as that of another release")
    parser.add_argument("--name", default="handoffs", help="of the file of results")
    given, rows = parser.parse_args(), []
    for conversation in load(given.conversations):
        with temporary_home() as home:
            os.environ["DHEE_NO_DAEMON"] = "1"
            rows.append({"id": conversation["id"], "start": replay(conversation, home, given.hook)})
    write_results(given.name, rows)


if __name__ == "__main__":
    main()
