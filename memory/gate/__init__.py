"""The gate: what an agent may not put in front of other agents until a person confirms it.

It judges the edits of a transaction, not the command that made them, so it is one rule for every door.
It guards against mistakes. A program that runs as the same user can always call the CLI.
"""

import errno
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from dhee.memory.core import places, registry
from dhee.store import paths
from dhee.store.documents import Attributes, Edit, requests
from dhee.store.documents.requests import PendingRequest
from dhee.store.errors import PathError

if TYPE_CHECKING:
    from dhee.memory.core import Memory


def is_personal(memory: "Memory") -> bool:
    return memory.caller.door.trust == "person"


def is_unchecked(memory: "Memory") -> bool:
    return memory.caller.door.trust == "none"


class Gated(PathError):
    def __init__(self, path: str, reason: str) -> None:
        super().__init__(errno.EACCES, path, f"{reason}; a person confirms it with `dhee review`")


def is_closed(memory: "Memory") -> bool:
    return not is_personal(memory) and memory.settings.gate == "review"


def guards_team(memory: "Memory") -> bool:
    return is_unchecked(memory) or is_closed(memory)


def check_text(memory: "Memory", path: str) -> None:
    """Refuse new text at `path` if that would reach agents unreviewed."""
    kind = registry.kinds().get(registry.area_at(path).kind or "")
    if kind and kind.is_teams and guards_team(memory):
        raise Gated(path, "this writes to the team's repository")
    if registry.area_at(path).is_gated and is_closed(memory):
        raise Gated(path, 'the gate is set to "review"')


def judge(memory: "Memory", edits: Iterable[Edit]) -> None:
    if is_personal(memory):
        return
    skills = set()
    for edit in edits:
        before, after = edit
        if registry.kind_of(after).is_teams:
            check_text(memory, after.path)
        if after.is_scratch or not after.live or (after.is_dir and not places.state_of(after.path)):
            continue
        arrived = before is None or places.state_of(before.path) != places.state_of(after.path)
        widened = before is not None and (
            before.project != after.project or places.is_reminder(before.path) < places.is_reminder(after.path)
        )
        if edit.new_text or arrived or widened:
            check_text(memory, after.path)
            if paths.within(after.path, places.SKILLS):
                skills.add(places.root_of(after.path))
    if is_unchecked(memory):
        for skill in skills:
            if can_act(memory, skill):
                raise Gated(
                    skill,
                    "this skill holds scripts or allowed-tools, or is a teammate's, and was asked for by an agent",
                )


def can_act(memory: "Memory", skill: str) -> bool:
    """Whether a host that is handed this skill could run something, or skip a question, because of it."""
    for document in memory.documents.below(skill):
        if document.is_dir:
            continue
        if document.name == places.SKILL_MD:
            from dhee.memory.text.markdown import front_matter

            text = memory.text(document)
            written = re.search(r"(?m)^\W*(allowed[-_]tools|hooks)\W*:", text)  # also if the YAML is broken
            if (
                written
                or Attributes.of(document).author
                or {"allowed-tools", "hooks"} & front_matter(text).fields.keys()
            ):
                return True
        elif (
            not document.is_file
            or document.mode & 0o111
            or paths.within(document.path, f"{skill}/scripts")
            or re.search(r"\.(sh|bash|zsh|fish|py|[cm]?js|ts|rb|pl|php|ps1|bat|cmd)$", document.name)
            or memory.documents.read(document).startswith(b"#!")
        ):
            return True
    return False


CONSEQUENCES = {
    "forget": "which cannot be undone",
    "share": "which writes it to the team's repository",
    "remove": "which deletes it for the whole team",
}


def ask(memory: "Memory", path: str, action: str, why: str) -> Gated:
    """Queue the request for a person, and return the error that says so."""
    requests.add(memory.db, PendingRequest(path, action, memory.clock(), memory.caller.agent))
    return Gated(path, f"{why}, and was asked for by an agent")
