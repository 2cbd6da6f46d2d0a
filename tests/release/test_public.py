"""Every public name stands in public.txt. A line may be added there, and never taken out."""

import asyncio
import inspect
import typing
from pathlib import Path

import dhee
from dhee.integrations.access import Access
from dhee.integrations.cli.main import COMMANDS
from dhee.integrations.mcp import server
from dhee.integrations.web import door
from dhee.memory import learnings, places
from dhee.memory.agents import HOSTS
from dhee.shell.command import FILE_COMMANDS, VERBS, load
from dhee.store.settings import Settings
from dhee.vfs import routes

PINNED = Path(__file__).with_name("public.txt")


def python():
    for name in dhee.__all__:
        thing = getattr(dhee, name)
        yield f"python {name}"
        yield from (f"python {name}.{field}" for field in typing.get_type_hints(thing))
        for method, function in inspect.getmembers(thing, inspect.isfunction):
            if method == "__init__" or method[0] != "_":
                yield f"python {name}.{method}()"
                parameters = list(inspect.signature(function).parameters.values())[1:]
                yield from (f"python {name}.{method}({'*' * (p.kind == p.KEYWORD_ONLY)}{p.name})" for p in parameters)


def commands():
    for kind, table in (("verb", VERBS), ("shell", FILE_COMMANDS), ("cli", COMMANDS)):
        for name in table:
            yield f"{kind} {name}"
            yield from (
                f"{kind} {name} {spelling}" for flag in load(name, table).flags for spelling in flag.names.split()
            )


def tools():
    for tool in asyncio.run(server.build(Access("mcp")).list_tools()):
        yield f"mcp {tool.name}({', '.join(tool.input_schema['required'])})"
        yield from (f"mcp {tool.name} {parameter}" for parameter in tool.input_schema["properties"])


def names():
    words = {"setting": Settings._fields, "host": HOSTS, "state": places.STATES, "kind": learnings.KINDS}
    words |= {
        "scope": [*learnings.SCOPES, *learnings.TEAM_SCOPES],
        "http": [r.path for r in door.build(Access("http")).routes],
    }
    words["path"] = [route.pattern for route in routes.STORED + routes.VIEWS if "/." not in route.pattern]
    return {*python(), *commands(), *tools(), *(f"{kind} {word}" for kind, listed in words.items() for word in listed)}


def test_no_public_name_has_gone_and_each_new_one_is_pinned():
    pinned, now = set(PINNED.read_text().splitlines()), names()
    assert sorted(pinned - now) == [], "programs written against an earlier release use these"
    assert sorted(now - pinned) == [], f"if these are meant to be public for years, add them to {PINNED.name}"
