"""A skill compiled to steps with typed slots, and those filled in. No shell ever reads a value."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from dhee.memory.commands.command import SLOT, HostCommand, from_line
from dhee.memory.commands.templates import Slot, Template
from dhee.memory.learnings import learnings
from dhee.memory.skills import advice
from dhee.memory.text import markdown
from dhee.store.errors import Invalid, UsageError
from dhee.store.text import shorten, suggestion

# What a value of each type looks like. None may begin as a flag does.
TYPES = {
    "path": (r"[^-\0\n][^\0\n]*", "a path"),
    "number": (r"[0-9]+(?:\.[0-9]+)?", "a number"),
    "name": (r"[^-\s\0][^\s\0]*", "one word"),
    "text": (r"[^-\0][^\0]*", "text"),
}
_BUILT_IN = ("source", ".", "export", "unset", "ulimit", "cd", "alias", "set", "eval")


def needs_shell(command: HostCommand) -> bool:
    return command.argv[0] in _BUILT_IN


def compile_text(path: str, text: str) -> Template:
    body = markdown.front_matter(text).body
    lines = advice.step_lines(body)
    if not lines:
        raise Invalid(f"{path} has no commands to run; put them in a code block under `## Steps`, one a line")
    steps = []
    for number, line in enumerate(lines, 1):
        try:
            steps.append(from_line(line))
            if needs_shell(steps[-1]):
                raise ValueError(f"`{steps[-1].argv[0]}` needs a shell")
            if re.search(SLOT, steps[-1].argv[0]):
                raise ValueError("a slot cannot choose the program")
        except ValueError as error:
            raise Invalid(f"{path}: step {number}, `{shorten(line, 60)}`, cannot be a macro: {error}") from None
    declared = {
        found[1]: Slot(found[2], tuple(re.findall("`([^`]+)`", found[3])))
        for found in re.finditer(r"(?m)^\s*[-*] +`?\{?(\w+)\}?`? +\((\w+)\)(.*)", advice.section(body, "Slots"))
    }
    slots = {name: declared.get(name, Slot("text")) for step in steps for name in step.slots}
    for name, slot in slots.items():
        if slot.type not in TYPES:
            raise Invalid(f"{path}: the slot {name} has the type '{slot.type}'; use one of: {', '.join(TYPES)}")
    return Template(tuple(steps), slots)


def render(template: Template) -> str:
    """The sections that `compile_text` reads."""
    lines = ["## Steps", "", "```sh", *(step.line for step in template.steps), "```"]
    if template.slots:
        lines += ["", "## Slots", ""]
    for name, slot in template.slots.items():
        examples = " or ".join(f"`{example}`" for example in slot.examples)
        lines.append(f"- `{name}` ({slot.type})" + (f": such as {examples}" if examples else ""))
    return "\n".join(lines) + "\n"


def usage(path: str, template: Template) -> str:
    slots = (f"{name}={slot.type.upper()}" for name, slot in template.slots.items())
    return " ".join(["dhee skill run", learnings.name_of(path), *slots])


def fill(path: str, template: Template, given: Iterable[str]) -> list[HostCommand]:
    """`given` holds NAME=VALUE words. A slot that is a whole argument may be given several times."""
    values: dict[str, list[str]] = defaultdict(list)
    for word in given:
        name, equals, value = word.partition("=")
        if not equals or name not in template.slots:
            near = suggestion(name, template.slots) if equals else ""
            raise UsageError(f"'{shorten(word, 40)}' fills no slot{near or f'; usage: {usage(path, template)}'}")
        pattern, wanted = TYPES[template.slots[name].type]
        if not re.fullmatch(pattern, value):
            raise UsageError(f"{name} is '{shorten(value, 40)}'; give {wanted} that does not begin with a dash")
        values[name].append(value)
    if missing := [name for name in template.slots if name not in values]:
        raise UsageError(f"{missing[0]} is missing; usage: {usage(path, template)}")

    def only(found: re.Match[str]) -> str:
        if values[found[1]][1:]:
            raise UsageError(f"{found[1]} takes one value")
        return values[found[1]][0]

    def filled(word: str) -> Sequence[str]:
        whole = re.fullmatch(SLOT, word)
        return values[whole[1]] if whole else [re.sub(SLOT, only, word)]

    return [
        HostCommand(
            tuple(value for word in step.argv for value in filled(word)),
            tuple(re.sub(SLOT, only, pair) for pair in step.env),
            re.sub(SLOT, only, step.folder),
        )
        for step in template.steps
    ]
