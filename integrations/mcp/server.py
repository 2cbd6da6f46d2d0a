"""dhee-mcp: the tools and the tree's resources."""

import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec

import trio
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.types import Tool, ToolAnnotations
from pydantic import ValidationError

from dhee.integrations import logs
from dhee.integrations.access import Access
from dhee.integrations.mcp import memory_tools, replies
from dhee.integrations.mcp.host_tools import RouterTools
from dhee.integrations.mcp.memory_tools import MemoryTools
from dhee.store.errors import DheeError
from dhee.store.version import VERSION
from dhee.vfs.root import GUIDE

P = ParamSpec("P")

_INSTRUCTIONS = (
    "Dhee is the memory that this user's coding agents share. When you begin, call `context` with "
    "start=true. `remember` lasting facts, and `checkpoint` before you stop."
)


class _Server(MCPServer):
    async def list_tools(self) -> list[Tool]:
        """Every agent carries this list in every request, so what says nothing is taken out of it."""
        tools = await super().list_tools()
        for tool in tools:
            properties = {
                name: {key: value for key, value in field.items() if key != "title" and (value or key != "default")}
                for name, field in tool.input_schema["properties"].items()
            }
            tool.input_schema = {"type": "object", "properties": properties, "required": tool.input_schema["required"]}
        return tools

    async def call_tool(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return await super().call_tool(*args, **kwargs)
        except ToolError as error:
            if isinstance(error.__cause__, ValidationError):
                raise ToolError(replies.complaint(error.__cause__)) from None
            raise


def build(access: Access) -> MCPServer:
    server = _Server("dhee", instructions=_INSTRUCTIONS, version=VERSION, log_level="ERROR")
    tools = MemoryTools(access)
    only_look = [
        "dhee_expand_result",
        *(name for name, v in memory_tools.tools().items() if v.tool and v.tool.only_looks),
    ]

    def guarded(work: Callable[P, str], failure: type[Exception]) -> Callable[P, str]:
        """Only the text of the library's own errors reaches the model."""

        @functools.wraps(work)
        def answer(*args: P.args, **kwargs: P.kwargs) -> str:
            try:
                return work(*args, **kwargs)
            except DheeError as error:
                raise failure(str(error)) from None
            except Exception as error:  # noqa: BLE001
                raise failure(logs.record(access.home, error)) from None
            finally:
                access.refresh_exports()

        return answer

    for tool in (*tools.every(), *RouterTools(access).every()):
        hints = ToolAnnotations(read_only_hint=True) if tool.__name__ in only_look else None
        description = " ".join((tool.__doc__ or "").split())
        server.tool(description=description, annotations=hints, structured_output=False)(guarded(tool, ToolError))
    server.resource("dhee:///{+path}", name="tree", mime_type="text/plain")(guarded(tools.resource, ResourceError))
    server.resource("dhee:///README.md", name="guide", mime_type="text/markdown")(lambda: GUIDE)
    return server


def main() -> None:
    if sys.argv[1:]:
        print("usage: dhee-mcp\n\nDhee's MCP server, over stdio. An agent's host starts it; it takes no arguments.")
        sys.exit(0 if sys.argv[1] in ("-h", "--help") else 2)
    try:
        trio.run(build(Access("mcp")).run_stdio_async)
    except* KeyboardInterrupt:
        pass
