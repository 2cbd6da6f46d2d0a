"""A verb is one typed function. Its forms for the shell, the CLI, MCP and HTTP, and its help, are made from it.

The function takes a view of the tree, then the verb's operands, and then its flags as keywords. Its docstring is
the help.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

from dhee.memory.core.routes import View

P = ParamSpec("P")
D = TypeVar("D", bound=Mapping[str, object], covariant=True)


class Flag(NamedTuple):
    """Its key is its last name without the dashes."""

    names: str  # as in "-n --lines"; the name "-NUM" stands for any number, as in `head -20`
    help: str
    value: str = ""  # what it takes, if anything; in [brackets] if that may be left out
    means: object = True  # what a verb is passed for a flag that takes no value
    spares_input: bool = False  # with it, a verb that is given no text does not read its input

    @property
    def key(self) -> str:
        return self.names.split()[-1].lstrip("-")


class Answer(NamedTuple, Generic[D]):
    data: D  # for a program: what `--json` prints, and Python and HTTP return
    text: str  # for a person or a model
    notices: Sequence[str | None] = ()  # for stderr; empty ones are dropped


class Tool(NamedTuple):
    """Makes a verb an MCP tool and an HTTP route of its own. Every agent pays for each tool in every request."""

    description: str  # what the model reads
    without: Sequence[str] = ()  # the parameters that the model is not offered
    if_empty: str = ""  # the reply if the verb prints nothing
    only_looks: bool = False


class Verb(Generic[P, D]):
    def __init__(
        self,
        run: Callable[Concatenate[View, P], Answer[D]],
        operands: str,
        flags: Mapping[str, Flag],
        is_prose: bool,
        tool: Tool | None,
    ) -> None:
        self.name = run.__name__
        self.run, self.operands, self.flags, self.is_prose, self.tool = run, operands, flags, is_prose, tool


def verb(
    operands: str, *, prose: bool = False, tool: Tool | None = None, **flags: Flag
) -> Callable[[Callable[Concatenate[View, P], Answer[D]]], Verb[P, D]]:
    """Declare a verb. `operands` is for the help, and each flag is given under the name of its parameter.

    With `prose`, the last operand takes all the words that are left. If there are none, and the help does not show it
    in brackets, it takes the input.
    """
    return lambda run: Verb(run, operands, flags, prose, tool)
