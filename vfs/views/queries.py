"""/search and /context: a path that is a question."""

import re
from typing import TYPE_CHECKING

from dhee.memory.core import Memory, places, projects
from dhee.store import checkouts, paths
from dhee.store.checkouts import Mirrored
from dhee.vfs.entries import Content
from dhee.vfs.views import records

if TYPE_CHECKING:
    from dhee.vfs.tree import Tree

_HITS = 10
# What tools look for in any folder that they are pointed at. A lone `*` is a glob that matched nothing.
_PROBES = r"\.\S*|HEAD|\*|\s*|node_modules|package\.json|pyproject\.toml|[Aa]utorun\.inf|Desktop\.ini"


def _checkout(tree: "Tree", asker: str) -> Mirrored | None:
    return checkouts.by_id(tree.memory.db, int(asker[1:])) if re.fullmatch(r"\.[0-9]{1,9}", asker) else None


def is_asker(tree: "Tree", asker: str) -> bool:
    """A project's name, or a dot and the number of one of its work trees."""
    return records.is_project(tree, asker) or _checkout(tree, asker) is not None


def is_query(tree: "Tree", project: str, words: str) -> bool:
    return not re.fullmatch(_PROBES, words)


def hit_names(tree: "Tree", project: str, words: str) -> list[str]:
    return list(_hits(tree, project, words))


def hit(tree: "Tree", project: str, words: str, name: str) -> str | None:
    return _hits(tree, project, words).get(name) if re.match(r"\d\d-", name) else None


def context(tree: "Tree", project: str, task: str) -> Content | None:
    from dhee.router.context.compiler import Request, compile_context

    if not is_query(tree, project, task):
        return None
    text = tree.recent(
        ("context", project, task), lambda: compile_context(_as(tree, project), Request(_text(task))).text
    )
    return Content.of(f"{text}\n".encode() if text else b"")


def _hits(tree: "Tree", project: str, words: str) -> dict[str, str]:
    from dhee.memory.search.hits import recall

    hits = tree.recent(("search", project, words), lambda: recall(_as(tree, project), _text(words), limit=_HITS).hits)
    return {f"{rank:02}-{_label(found['path'])}": found["path"] for rank, found in enumerate(hits, 1)}


def _label(path: str) -> str:
    folder, name = paths.split(path)
    label = f"{paths.split(folder)[1]}.md" if name == places.SKILL_MD else name
    return label.encode()[:250].decode(errors="ignore")


def _text(name: str) -> str:
    return re.sub("%2[Ff]", "/", name)


def _as(tree: "Tree", project: str) -> Memory:
    """The memory as a caller in `project` sees it."""
    memory = tree.memory
    if mirrored := _checkout(tree, project):
        return memory.standing_in(projects.Checkout(memory.project_name(mirrored.project) or "", mirrored.root))
    checkout = None if project == places.GLOBAL else projects.expected(memory.db, project) or projects.Checkout(project)
    return memory.standing_in(checkout)
