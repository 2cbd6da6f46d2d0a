"""The tools that cannot reach the host: the shell and the four memory verbs. A docstring is what the model reads."""

import threading
from collections.abc import Callable

from dhee.integrations.access import Access
from dhee.integrations.mcp.replies import LONGEST, capped
from dhee.memory.core import Memory
from dhee.router import expansion
from dhee.shell.interpreter import Shell, run_verb
from dhee.shell.verbs.results import is_global
from dhee.store.errors import Invalid
from dhee.store.text import count_tokens
from dhee.vfs import lookup
from dhee.vfs.tree import Tree


class MemoryTools:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._cwd = "/"
        self._turn = threading.Lock()

    def every(self) -> list[Callable[..., str]]:
        return [self.dhee_shell, self.remember, self.recall, self.context, self.checkpoint]

    def _memory(self, repo: str = "") -> Memory:
        return self._access.for_request(repo).memory()

    def dhee_shell(self, command: str, repo: str = "") -> str:
        """A shell over the shared memory, which is a file tree (not the host's disk). It has ls, cat, grep, find,
        head, tail, sed, mv, rm, pipes, globs and redirects, and verbs such as propose, promote, why and undo.
        Start with `cat /README.md` or `help`."""
        with self._turn:
            shell = Shell(lambda: self._memory(repo), cwd=self._cwd)
            result = shell.execute(command)
            self._cwd = "/" if self._access.door == "http" else shell.cwd  # There, one server has many callers.
        out, errors = (stream.decode(errors="replace") for stream in (result.stdout, result.stderr))
        # grep and diff answer with exit 1, and that is no failure.
        if result.exit_code > 1 or (result.exit_code and errors):
            raise Invalid(capped(self._memory(repo), f"exit {result.exit_code}\n{errors}{out}", command))
        return capped(
            self._memory(repo),
            out + errors or f"(no output; exit {result.exit_code})" * bool(result.exit_code),
            command,
        )

    def _verb(self, name: str, text: str, repo: str, flags: dict[str, object], nothing: str = "") -> str:
        """Run a verb as the shell would, so that the doors cannot differ."""
        words = [
            f"--{flag}" if value is True else f"--{flag}={value}"
            for flag, values in flags.items()
            for value in (values if isinstance(values, list) else [values])
            if value is not False and value != ""
        ]
        memory = self._memory(repo)
        out, errors, *_ = run_verb(memory, name, [*words, "--", text])
        reply = (out.decode(errors="replace") or nothing + "\n") + errors.decode(errors="replace")
        return capped(memory, reply.strip(), f"{name} {text}")

    def remember(self, content: str, scope: str = "project", supersedes: str = "", repo: str = "") -> str:
        """Store a lasting fact or preference for this project or, with scope "global", for all. `supersedes` is the
        path of a note that it corrects."""
        return self._verb("remember", content, repo, {"global": is_global(scope), "supersedes": supersedes})

    def recall(self, query: str, limit: int = 5, under: str = "", repo: str = "") -> str:
        """Search notes, lessons, documents and past episodes by meaning and keyword. One hit a line, path first."""
        return self._verb("recall", query, repo, {"limit": limit, "under": under}, "Nothing found.")

    def context(self, task_description: str, start: bool = False, budget: int = 0, repo: str = "") -> str:
        """What is known that bears on a task, in 300 tokens or `budget`. `start` adds the handoff and reminders."""
        return self._verb(
            "context", task_description, repo, {"budget": budget or "", "start": start}, "Nothing relevant is stored."
        )

    def checkpoint(
        self,
        summary: str,
        what_worked: str = "",
        what_failed: str = "",
        decisions: list[str] = [],  # noqa: B006  (never changed, and an optional list doubles the schema)
        todos: list[str] = [],  # noqa: B006
        files_touched: list[str] = [],  # noqa: B006
        remember_to: str = "",
        trigger_keywords: list[str] = [],  # noqa: B006
        status: str = "paused",
        repo: str = "",
    ) -> str:
        """Hand your work to the next agent. What worked or failed becomes a candidate lesson. status: active, paused
        or completed."""
        flags = {"what-worked": what_worked, "what-failed": what_failed, "remember-to": remember_to, "status": status}
        lists = {"decision": decisions, "todo": todos, "file": files_touched, "trigger": trigger_keywords}
        return self._verb("checkpoint", summary, repo, {**flags, **lists})

    def resource(self, path: str) -> str:
        """A file of the tree, or the listing of a folder."""
        tree = Tree(self._memory())
        physical, entry = lookup.resolve(tree, f"/{path}")
        if entry and entry.is_dir:
            text = "".join(f"{child.name}{'/' * child.is_dir}\n" for child in tree.entries(physical))
        else:
            content = tree.open(physical)
            text = content.read(0, content.size).decode(errors="replace")
            expansion.log(tree.memory, filter(None, [content.pointer]), count_tokens(text[:LONGEST]))
        return capped(tree.memory, text, f"cat /{path}")
