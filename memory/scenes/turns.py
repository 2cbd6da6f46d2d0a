"""A conversation's events as turns, each with the checkout in which its work was done."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

from dhee.memory.core import Memory
from dhee.memory.core.projects import Checkout
from dhee.memory.scenes import prompts
from dhee.memory.scenes.prompts import Prompt
from dhee.memory.text import tools
from dhee.store import paths
from dhee.store.conversations import Timed

# A command line in which every command is one of these changes nothing.
_ONLY_LOOKS = (
    r"(?:\s*(?:cd|ls|cat|head|tail|grep|rg|find|wc|pwd|echo|which|tree|sort|uniq|nl|file|stat|sed -n"
    r"|dhee(?! exec| verify)|git (?:status|log|diff|show|branch|blame|grep|remote|ls-files|rev-parse))\b"
    r"(?:2>&1|2>/dev/null|[^|&;>\n])*+[|&;\n]*)+"
)
# A command line that only looks, or puts finished changes in their place.
_HOUSEKEEPING = (
    r"\s*(?:cd \S+ && )?(?:gh pr|git (?:-C \S+ )?(?:add|commit|push|pull|fetch|merge|rebase|checkout|switch|stash|tag"
    r"|reset|restore|clean|status|log|diff|branch))\b"
)


class Turn:
    """A prompt and what the agent did with it. A turn that goes on after a part of it was filed has no prompt."""

    def __init__(self, first: Timed, prompt: Prompt | None) -> None:
        self.prompt = prompt
        self.began = self.ended = first.at
        self.folder = first.folder  # where the agent last stood
        self.calls: list[Timed] = []
        self.message = ""  # the last that the agent said
        self.is_closed = False  # whether that message ended the turn
        self.cut_off = ""  # the host's reason, if it ended the turn
        self.checkout: Checkout | None = None

    @cached_property
    def commands(self) -> list[str]:
        """The shell commands that did more than look."""
        lines = (call.event.text for call in self.calls if tools.is_shell(call.event.tool))
        return [line for line in lines if not re.fullmatch(_ONLY_LOOKS, line[:300])]

    @property
    def is_housekeeping(self) -> bool:
        """Whether it only commits, merges or pushes work that was done before."""
        return (
            bool(self.commands)
            and not self.edited
            and all(
                re.match(_HOUSEKEEPING, line)
                and not re.search(r"(?:&&|;) (?!git (?!mv|rm|revert)|gh )", line.partition("-m")[0])
                for line in self.commands
            )
        )

    def edited_by(self, call: Timed) -> list[str]:
        """The files that a call of an editing tool changed, from the top of the checkout or the folder."""
        top = (self.checkout and self.checkout.root) or self.folder
        return [os.path.relpath(file, top) for file in edited_by(call) if paths.within(file, top)]

    @property
    def edited(self) -> list[str]:
        return list(dict.fromkeys(file for call in self.calls for file in self.edited_by(call)))


def edited_by(call: Timed) -> list[str]:
    event = call.event
    if event.exit or not tools.is_edit(event.tool):
        return []
    named = re.findall(r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.+)", event.text)
    named = named or re.findall(r'"(?:\w+_path|target_file)": "([^"]+)"', event.text[:600])
    named = named or re.findall(r"^(?:/.*|[^\s{]*[./][^\s]+)$", event.text.partition("\n")[0])
    return [os.path.realpath(os.path.join(call.folder, file.strip().replace("\0", ""))) for file in named]


def split(memory: Memory, happened: Sequence[Timed]) -> list[Turn]:
    turns: list[Turn] = []
    for timed in happened:
        event = timed.event
        prompt = prompts.read(event.text) if event.role == "user" else None
        if prompt and prompt.sort == "notice":
            continue
        if prompt or not turns:
            turns.append(Turn(timed, prompt))
        turn = turns[-1]
        turn.ended, turn.folder, turn.is_closed = timed.at, timed.folder, event.role == "assistant"
        if event.tool:
            turn.calls.append(timed)
        elif event.role == "assistant":
            turn.message = event.text
        elif event.role == "host":
            turn.cut_off = event.text
    locate = cache(memory.outside.locate)
    for turn in turns:
        turn.checkout = _place([locate(folder) for folder in _folders_worked_in(turn)], locate(turn.folder))
    return turns


def _folders_worked_in(turn: Turn) -> list[str]:
    edited = [os.path.dirname(file) for call in turn.calls for file in edited_by(call)]
    entered = (
        found for line in turn.commands for found in re.findall(r"""(?:^cd|\bgit -C) +["']?([^\s"';&|]+)""", line)
    )
    return edited or [os.path.realpath(os.path.join(turn.folder, os.path.expanduser(name))) for name in entered]


def _place(worked_in: list[Checkout | None], stood_in: Checkout | None) -> Checkout | None:
    """Work belongs where most of its files are. What is done in a submodule from its parent is the parent's."""
    own = [stood_in if found.parent and found.parent == stood_in else found for found in worked_in if found]
    return Counter(own).most_common(1)[0][0] if own else stood_in
