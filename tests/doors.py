"""Runs one story through `dhee shell`, Python and MCP, and insists on the same answers.

It is a script, so that an installed copy of Dhee can run it: `python doors.py`, in a git repository.
"""

import asyncio
import json
import os
import subprocess
import sys

from mcp import Client, StdioServerParameters

from dhee import ContextWorkspace

BIN = os.path.dirname(sys.executable)
EPISODE = (
    '{"task": "The nightly cron task never starts", "at": "2026-03-01T09:30:00Z",'
    ' "events": [{"tool": "bash", "input": "bin/test cron", "exit": 0}]}'
)


def dhee(*words, stdin=""):
    done = subprocess.run([f"{BIN}/dhee", *words], input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def main():
    with open("CLAUDE.md", "w", encoding="utf-8") as guide:
        guide.write("# Style\n\nIndent with tabs.\n")
    dhee("ingest")
    dhee("import", "episodes", "-", stdin=EPISODE)
    dhee("checkpoint", "The cart is half done")
    pointer = json.loads(dhee("exec", "--json", "--", "seq", "5000"))["path"]
    question = "context 'how do I deploy to staging'"
    server = StdioServerParameters(command=f"{BIN}/dhee-mcp", env=dict(os.environ))
    with ContextWorkspace() as workspace:
        async with Client(server) as client:

            async def over_mcp(line):
                reply = await client.call_tool("dhee_shell", {"command": line})
                assert not reply.is_error, reply
                return reply.content[0].text

            async def everywhere(line):
                answers = [dhee("shell", line), workspace.execute(line).stdout, await over_mcp(line)]
                assert len(set(answers)) == 1, (line, answers)
                return answers[0]

            assert "$ bin/test cron" in await everywhere('grep -r "bin/test" ~/dhee/episodes | head')
            assert (await everywhere('ls ~/dhee/search/"scheduled job does not run"')).startswith("01-the-nightly")
            assert "The cart is half done" in await everywhere("cat ~/dhee/handoff/latest.md")
            assert (await everywhere(f"cat ~/dhee{pointer}")).split() == [str(n) for n in range(1, 5001)]
            await over_mcp("propose --title deploy 'Deploy to staging with make stage'")
            assert "make stage" not in await everywhere(question)
            await over_mcp("mv ~/dhee/learnings/candidates/deploy.md ~/dhee/learnings/promoted/")
            assert "make stage" in await everywhere(question)
    print("the doors agree")


if __name__ == "__main__":
    asyncio.run(main())
