"""The Python interface."""

import json
import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Self, TypedDict, TypeVar

from dhee.integrations import progress
from dhee.integrations.access import Access, HostPath
from dhee.memory.episodes import episodes
from dhee.memory.handoffs import handoff
from dhee.memory.search import hits
from dhee.memory.search.hits import Hit
from dhee.router.context.compiler import Request
from dhee.shell.interpreter import Result, Shell
from dhee.shell.verbs import results
from dhee.shell.verbs.results import Checkpoint, Context, Remembered
from dhee.store import times
from dhee.store.errors import DheeError, NotFound, UsageError
from dhee.vfs import lookup, subjects
from dhee.vfs.tree import Tree

__all__ = [
    "Checkpoint",
    "Context",
    "ContextWorkspace",
    "Dhee",
    "DheeError",
    "Hit",
    "Recorded",
    "Remembered",
    "ShellResult",
]


T = TypeVar("T")


class Recorded(TypedDict):
    id: str | None  # None if this episode was forgotten
    path: str | None
    result: str  # added, updated, unchanged or forgotten


class _Door:
    def __init__(
        self, *, data_dir: HostPath | None = None, repo: HostPath | None = None, agent_id: str | None = None
    ) -> None:
        self._open(Access("python", data_dir=data_dir, repo=repo, agent=agent_id))

    def _open(self, access: Access) -> None:
        self._access = access

    def _done(self, result: T) -> T:
        self._access.refresh_exports()
        return result

    def close(self) -> None:
        """Every write is committed before its call returns, so this only frees the database."""
        self._access.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


D = TypeVar("D", bound=_Door)


def over(door: type[D], access: Access) -> D:
    """The same methods, for a caller who came through another door."""
    made = door.__new__(door)
    made._open(access)
    return made


class Dhee(_Door):
    """The memory, as a caller in `repo` sees it. A failure raises DheeError. Threads may share one."""

    def remember(self, content: str, *, scope: str = "project", supersedes: str | None = None) -> Remembered:
        """Store a note in this project or, with scope="global", for all. `supersedes` is a path, a name or an id."""
        memory = self._access.memory()
        old = None if supersedes is None else subjects.document(Tree(memory), supersedes)
        return self._done(results.remember(memory, content, scope=scope, supersedes=old))

    def recall(
        self, query: str, *, limit: int = 5, under: str | None = None, now: datetime | str | float | None = None
    ) -> list[Hit]:
        """The best documents first. `now` is the time from which "last week" is counted."""
        memory = self._access.memory()
        place, entry = lookup.resolve(Tree(memory), under or "/")
        if entry is None:
            raise NotFound(place)
        found = hits.recall(memory, query, limit=limit, under=place, now=_moment(now))
        if found.notice:
            self._warn(found.notice)
        return found.hits

    def _warn(self, notice: str) -> None:
        import logging

        logging.getLogger("dhee").warning("%s", notice)

    def context(
        self,
        task_description: str = "",
        *,
        budget: int | None = None,
        start: bool = False,
        conversation: str | None = None,
        now: datetime | str | float | None = None,
    ) -> Context:
        """What is known that bears on a task, within `budget` tokens. `text` is empty if nothing does.

        `start` adds what an agent needs at its start. Nothing is given twice to one `conversation` between starts.
        """
        request = Request(task_description, budget, start, conversation, _moment(now))
        return results.context(self._access.memory(), request)

    def checkpoint(
        self,
        summary: str,
        *,
        what_worked: str | None = None,
        what_failed: str | None = None,
        decisions: Sequence[str] | None = None,
        todos: Sequence[str] | None = None,
        files_touched: Sequence[str] | None = None,
        remember_to: str | None = None,
        trigger_keywords: Sequence[str] | None = None,
        status: str = "paused",
    ) -> Checkpoint:
        """Write the handoff and an episode. What worked or failed becomes a candidate."""
        report = handoff.Handoff(
            summary=summary,
            status=status,
            what_worked=what_worked,
            what_failed=what_failed,
            decisions=_listed(decisions),
            todos=_listed(todos),
            files_touched=_listed(files_touched),
            remember_to=remember_to,
            triggers=_listed(trigger_keywords),
        )
        return self._done(results.checkpoint(self._access.memory(), report))

    def record(self, episode: Mapping[str, Any]) -> Recorded:
        """Store what an agent did. An episode whose id is known is brought up to date."""
        from dhee.integrations.importers.episodes import episode_from

        document, result = episodes.record(self._access.memory(), episode_from(episode))
        return Recorded(id=document.uid if document else None, path=document.path if document else None, result=result)

    def index(self) -> int:
        """Embed what waits, and return how many passages that was."""
        return progress.index(self._access.memory(), shown=False)


def _listed(items: Sequence[str] | None) -> Sequence[str]:
    return [items] if isinstance(items, str) else items or ()


def _moment(now: datetime | str | float | None) -> float | None:
    try:
        return None if now is None else times.parse(now)
    except ValueError:
        raise UsageError(f"now is {now!r}; give a datetime, an ISO time or Unix seconds") from None


@dataclass(frozen=True)
class ShellResult:
    command: str
    stdout: str
    stderr: str
    exit_code: int
    data: dict[str, Any]  # what the last command would print with --json, if it was a verb

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "ok": self.ok}

    def to_json(self) -> str:
        return json.dumps(self.to_dict())


def shell_result(command: str, result: Result) -> ShellResult:
    stdout, stderr = (stream.decode(errors="replace") for stream in (result.stdout, result.stderr))
    return ShellResult(command, stdout, stderr, result.exit_code, dict(result.data))


class ContextWorkspace(_Door):
    """The shell. It keeps its working directory from one command to the next."""

    def _open(self, access: Access) -> None:
        super()._open(access)
        self._shell = Shell(self._access.memory)
        self._turn = threading.Lock()

    def execute(self, command: str) -> ShellResult:
        """Run a command line. A failure is in the result, and is not raised."""
        if not isinstance(command, str):
            raise TypeError(f"the command must be a str, not {type(command).__name__}")
        with self._turn:
            return self._done(shell_result(command, self._shell.execute(command)))
