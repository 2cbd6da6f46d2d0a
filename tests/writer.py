"""Writes numbered notes through one door, and prints each number once it is acknowledged.

usage: writer.py DOOR NAME COUNT
"""

import asyncio
import os
import subprocess
import sys

from dhee import ContextWorkspace, Dhee


def through_the_mount(name, text):
    with open(os.path.expanduser(f"~/dhee/memories/{name}.md"), "w") as file:
        file.write(f"{text}\n")


def through_a_rename(name, text):
    folder = os.path.expanduser("~/dhee/memories")
    with open(f"{folder}/{name}.tmp", "w") as file:
        file.write(f"{text}\n")
    os.replace(f"{folder}/{name}.tmp", f"{folder}/{name}.md")


def through_bash(name, text):
    subprocess.run(["bash", "-c", f"echo {text} > ~/dhee/memories/{name}.md"], check=True)


async def through_mcp(notes):
    from mcp import Client, StdioServerParameters

    async with Client(StdioServerParameters(command="dhee-mcp", env=dict(os.environ))) as client:
        for name, text in notes:
            reply = await client.call_tool("dhee_shell", {"command": f"echo {text} > /memories/{name}.md"})
            assert not reply.is_error, reply
            print(name, flush=True)


def main(door, writer, count):
    notes = ((f"{writer}-{number}", f"{writer} {number}") for number in range(int(count)))
    if door == "mcp":
        return asyncio.run(through_mcp(notes))
    workspace, memory = ContextWorkspace(), Dhee()

    def through_the_shell(name, text):
        result = workspace.execute(f"echo {text} > /memories/{name}.md")
        assert result.ok, result.stderr

    write = {
        "mount": through_the_mount,
        "rename": through_a_rename,
        "bash": through_bash,
        "cli": lambda name, text: subprocess.run(["dhee", "remember", text], check=True, stdout=subprocess.DEVNULL),
        "shell": through_the_shell,
        "python": lambda name, text: memory.remember(text),
    }[door]
    for name, text in notes:
        write(name, text)
        print(name, flush=True)
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
