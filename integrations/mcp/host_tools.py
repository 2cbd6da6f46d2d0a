"""The router's tools. The first three reach the host, so a host must never approve them in advance."""

import itertools
import os
import re
import shlex
import shutil
import signal
from collections.abc import Callable, Sequence

import trio

from dhee.integrations.access import Access, working_folder
from dhee.integrations.daemon import client
from dhee.integrations.mcp.replies import LONGEST
from dhee.router import expansion, outputs, policy, process
from dhee.router.outputs import ToolCall
from dhee.router.spool import Spool
from dhee.store.errors import Invalid, UsageError

_LONGEST_RUN = 600  # seconds
_LARGEST_BUDGET = LONGEST // 4 - 20


class RouterTools:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._is_local = access.door != "http"

    def every(self) -> list[Callable[..., str]]:
        on_the_host: list[Callable[..., str]] = [self.dhee_read, self.dhee_bash, self.dhee_grep]
        return [*on_the_host * self._is_local, self.dhee_agent, self.dhee_expand_result]

    def _host_path(self, path: str) -> str:
        if "\0" in path:
            raise UsageError("a path cannot hold a NUL character")
        return os.path.join(self._access.folder, os.path.expanduser(path))

    def _route(self, output: Spool, request: ToolCall, whole: Spool | None = None) -> str:
        memory = self._access.memory(folder=request.folder or None)
        budget = request.budget and min(request.budget, _LARGEST_BUDGET)
        placed = request._replace(
            mount=client.live_mount(memory.home) if self._is_local else None, budget=budget or None
        )
        return outputs.route(memory, output, placed, whole=whole)["digest"]

    def _run(self, argv: Sequence[str], request: ToolCall, timeout: float, *, fine: Sequence[int] = (0,)) -> str:
        outputs.check_budget(request.budget or None)
        if any("\0" in word for word in argv):
            raise UsageError("a command cannot hold a NUL character")
        with Spool() as output:
            ending = process.run(argv, output, cwd=request.folder, timeout=timeout, interrupted=_cancelled)
            text = self._route(output, request._replace(exit_code=ending.exit_code, ended=ending.how))
        if ending.exit_code not in fine:
            raise Invalid(text)
        return text

    def dhee_bash(self, command: str, cwd: str = "", timeout: float = 120, budget: int = 0) -> str:
        """Run a noisy shell command (tests, builds, git log) and get a 300-token digest: its exit code, the lines that
        matter, and a pointer to the rest."""
        if not command.strip() or not timeout > 0:
            raise UsageError("give a command, and a timeout above 0 seconds")
        request = ToolCall("bash", command, folder=working_folder(self._host_path(cwd)), budget=budget)
        return self._run(process.through_shell(command), request, min(timeout, _LONGEST_RUN))

    def dhee_grep(
        self,
        pattern: str,
        path: str = ".",
        glob: str = "",
        case_insensitive: bool = False,
        fixed_string: bool = False,
        context: int = 0,
        budget: int = 0,
    ) -> str:
        """Search the host's files. Gives counts by file, the first matches, and a pointer to all."""
        if "/" in glob and not glob.startswith(("**", "!", "/")):  # rg reads it from its own folder, not from `path`.
            glob = f"**/{glob}"
        if shutil.which("rg"):
            argv = ["rg", "--no-config", "--no-heading", "--sort=path", "-nH", *([f"--glob={glob}"] if glob else [])]
        else:
            argv = ["grep", "-rnHI", "--exclude-dir=.git", *(["-E"] if not fixed_string else [])]
            argv += _glob_for_grep(glob) if glob else []
        argv += (
            (["-i"] if case_insensitive else [])
            + (["-F"] if fixed_string else [])
            + ([f"-C{context}"] if context > 0 else [])
        )
        argv += ["-e", pattern, "--", os.path.expanduser(path or ".")]
        request = ToolCall("grep", shlex.join(argv), folder=self._access.folder, budget=budget)
        return self._run(argv, request, 120, fine=(0, 1))

    def dhee_read(
        self, file_path: str, offset: int = 1, limit: int = 0, query: str = "", digest_depth: str = "", budget: int = 0
    ) -> str:
        """Outline a large host file (code, Markdown, JSON, CSV, logs) with line numbers and a pointer. Lines with the
        words of `query` come first. digest_depth: shallow, normal or deep."""
        if digest_depth and digest_depth not in policy.SCALES:
            raise UsageError(f"unknown depth '{digest_depth}'; use one of: {', '.join(policy.SCALES)}")
        if offset < 0 or limit < 0:
            raise UsageError("offset and limit count lines, and cannot be negative")
        path, first = self._host_path(file_path), max(offset, 1)
        if os.path.exists(path) and not os.path.isfile(path):
            raise Invalid(f"{file_path} is not a regular file")
        budget = budget or (policy.budget_for(digest_depth) if digest_depth else 0)
        with Spool() as whole, Spool() as part:
            try:
                with open(path, "rb") as file:
                    while data := file.read(1 << 20):
                        whole.write(data)
                    file.seek(0)
                    for data in (
                        itertools.islice(file, first - 1, first - 1 + limit if limit else None)
                        if limit or first > 1
                        else ()
                    ):
                        part.write(data)
            except OSError as error:
                raise Invalid(f"{file_path}: {error.strerror}") from error
            request = ToolCall(
                "read", f"cat {shlex.quote(path)}", file=file_path, first_line=first, focus=query, budget=budget
            )
            return self._route(part, request, whole) if limit or first > 1 else self._route(whole, request)

    def dhee_agent(self, text: str, source: str = "", budget: int = 0) -> str:
        """Digest a sub-agent's long report: its headings, file references and errors, and a pointer to all."""
        with Spool(text.encode(errors="replace")) as output:
            return self._route(output, ToolCall("agent", source, budget=budget))

    def dhee_expand_result(self, ptr: str, range: str = "", pattern: str = "", symbol: str = "") -> str:  # noqa: A002
        """Get more from behind a digest's pointer: a `range` of lines such as "40:90", the lines around a regex
        `pattern`, or the definition or section named `symbol`."""
        return expansion.expand(
            self._access.memory(), ptr, lines=range, pattern=pattern, symbol=symbol, room=LONGEST - 500
        )


def _glob_for_grep(glob: str) -> list[str]:
    flag, name = "--exclude" if glob.startswith("!") else "--include", glob.removeprefix("!").removeprefix("**/")
    before, choices, after = found.groups() if (found := re.fullmatch(r"(.*?)\{(.*?)\}(.*)", name)) else ("", name, "")
    if "/" in name or "{" in after:
        raise UsageError("without ripgrep, a glob matches only names, with one pair of braces; give a folder as `path`")
    return [f"{flag}={before}{choice}{after}" for choice in (choices.split(",") if found else [name])]


def _cancelled() -> int | None:
    """The signal for a command whose call the client has given up, or whose client has gone."""
    try:
        trio.from_thread.check_cancelled()
    except trio.Cancelled:
        return signal.SIGTERM
    return None
