import asyncio
import re
import sys

from mcp import Client, StdioServerParameters
from support import BIN, ROOT


def converse(box, story, cwd=None):
    async def run():
        server = StdioServerParameters(command=str(BIN / "dhee-mcp"), env=box.env, cwd=str(cwd or box.home))
        async with Client(server) as client:

            async def call(tool, *, fails=False, **arguments):
                reply = await client.call_tool(tool, arguments)
                assert bool(reply.is_error) == fails, reply
                [block] = reply.content
                assert len(block.text) <= 24_000
                return block.text

            await story(client, call)

    asyncio.run(run())


def test_the_doors_give_the_same_answers(box):
    assert "the doors agree" in box.run(sys.executable, ROOT / "tests/doors.py", cwd=box.repo()).stdout


def test_the_memory_tools(box):
    other = box.repo("other")

    async def story(client, call):
        listed = await client.list_tools()
        assert {"dhee_shell", "remember", "recall", "context", "checkpoint"} <= {tool.name for tool in listed.tools}
        assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) < 6000

        path = await call("remember", content="--force pushes are never allowed")
        assert path.startswith("/projects/app/memories/")
        assert (await call("recall", query="force push")).startswith(path)
        assert await call("recall", query="force push", repo=str(other)) == "Nothing found."
        assert "never allowed" in await call("context", task_description="may I force push this branch?")
        await call("checkpoint", summary="Half way", todos=["one", "two"])
        assert "- one\n- two" in await call("dhee_shell", command="cat /handoff/latest.md")

        assert "empty" in await call("remember", content=" ", fails=True)
        assert "no such folder" in await call("recall", query="x", repo="/nowhere", fails=True)
        assert "No such file" in await call("dhee_shell", command="cat /etc/passwd", fails=True)
        assert "exit 1" in await call("dhee_shell", command="grep -r absent /memories")

        assert "Half way" in (await client.read_resource("dhee:///handoff/latest.md")).contents[0].text
        assert "promoted/" in (await client.read_resource("dhee:///learnings")).contents[0].text

    converse(box, story, box.repo())


def test_a_long_reply_says_how_to_get_the_rest(box, sh):
    whole = "".join(f"line {number}\n" for number in range(4000))
    sh(f"cat > /memories/long <<'END'\n{whole}END")

    async def story(client, call):
        head, _, advice = (await call("dhee_shell", command="cat /memories/long")).rpartition("\n")
        rest = await call("dhee_shell", command=re.search(r"dhee_shell (.*)\]", advice)[1])
        assert head + rest == whole

    converse(box, story)
