"""Runs a verb on a command line: its words become the arguments of its function, and its answer is printed."""

from typing import Any

from dhee.memory.core.verbs import Verb
from dhee.shell.call import Call
from dhee.store.errors import UsageError


def run(verb: Verb[..., Any], call: Call) -> None:
    keywords = _keywords(verb, call)
    data, text, notices = verb.run(call.tree, *_operands(verb, call, keywords), **keywords)
    for notice in notices:
        call.warn(notice)
    call.report(data, text)


def _keywords(verb: Verb[..., Any], call: Call) -> dict[str, object]:
    """The flags that were given, each read as the type of its parameter asks."""
    given, found = call.arguments, dict[str, object]()
    for name, flag in verb.flags.items():
        if flag.key not in given:
            continue
        wanted = verb.run.__annotations__[name]
        if not flag.value:
            found[name] = flag.means
        elif wanted in (int, int | None):
            found[name] = given.number(flag.key)
        else:
            found[name] = given.every(flag.key) if wanted in (list[str], list[str] | None) else given.get(flag.key)
    return found


def _operands(verb: Verb[..., Any], call: Call, keywords: dict[str, object]) -> list[str]:
    if not verb.is_prose:
        return call.operands
    *leading, last = verb.operands.split()
    words, rest = call.operands[: len(leading)], call.operands[len(leading) :]
    if last.startswith("["):
        return [*words, " ".join(rest)] if rest else words
    parameter = verb.run.__code__.co_varnames[1 + len(leading)]
    if parameter in keywords:
        if rest:
            raise UsageError(
                f"give the {last.lower()} once: with {verb.flags[parameter].names}, in quotes, or without it"
            )
        return words
    is_spared = any(verb.flags[name].spares_input for name in keywords)
    return [*words, " ".join(rest) if is_spared else call.text(last, len(leading))]
