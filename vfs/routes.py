"""The tree, defined once. The first route that has something at a path wins; under the routes lie the documents."""

import functools
from collections.abc import Iterator

from dhee.memory.core import places
from dhee.store.documents import FILE
from dhee.vfs.entries import Blank, Dir, File, Link, Route
from dhee.vfs.views import agents, callers, past, queries, records, teams

# These show documents, so a snapshot has them too.
STORED: list[Route] = [
    Dir("/"),
    File("/README.md", records.guide),
    Dir("/memories"),
    Dir("/learnings"),
    Dir("/learnings/candidates"),
    Dir("/learnings/promoted", entries=records.skill_names),
    Link("/learnings/promoted/{name}", records.promoted_skill),
    Dir("/learnings/rejected"),
    Dir("/learnings/archived"),
    Dir("/skills"),
    Dir("/episodes"),
    Dir("/artifacts"),
    Dir("/projects", entries=records.project_names),
    Dir("/projects/{project}", exists=records.is_project),
    Dir("/projects/{project}/memories", exists=records.is_own_project),
    Dir("/projects/{project}/context", exists=teams.has_context, live=True),
    Dir("/projects/{project}/handoff"),
    Dir("/projects/{project}/handoff/{branch}", exists=records.is_branch),
    Dir("/projects/{project}/shared"),
    Blank("/projects/{project}/shared/broadcasts"),
    Dir("/projects/{project}/shared/tasks"),
    Dir("/projects/{project}/shared/tasks/open"),
    Dir("/projects/{project}/shared/tasks/claimed"),
    Dir("/projects/{project}/shared/tasks/done"),
    Link("/shared", agents.shared),
    Link("/repo", callers.project),
    Link("/handoff", callers.handoff),
]

VIEWS: list[Route] = [
    Dir("/projects/{project}/handoff/{branch}/recent", entries=past.handoff_names, live=True),
    Link("/projects/{project}/handoff/{branch}/recent/{name}", past.handoff_version),
    File("/projects/{project}/shared/inbox", agents.inbox),
    # For a caller in another work tree than the first, /repo leads here: the same project, with its own context.
    Dir("/projects/{project}/.checkouts"),
    Dir("/projects/{project}/.checkouts/{number}", entries=teams.link_names, exists=teams.is_checkout, live=True),
    Dir("/projects/{project}/.checkouts/{number}/context", live=True),
    Link("/projects/{project}/.checkouts/{number}/{name}", teams.link),
    Dir("/agents", entries=agents.names, live=True),
    Dir("/agents/{agent}", entries=agents.kinds, exists=agents.is_agent, live=True),
    Dir("/agents/{agent}/{kind}", entries=agents.link_names, exists=agents.is_kind, live=True),
    Link("/agents/{agent}/{kind}/{name}", agents.link),
    Dir("/router"),
    Dir("/router/ptr", entries=records.pointer_names, live=True),
    Link("/router/ptr/{pointer}", records.pointer_link),
    File("/router/policy.json", records.router_policy),
    File("/router/report.md", records.router_report),
    Dir(places.RAW),
    File(places.RAW + "/{pointer}", records.pointer_content),
    # The kernel caches a folder for all callers, but asks each where a link leads. So what depends on the caller is
    # reached through a link into /.in, where the project is part of the path.
    Link("/search", callers.search),
    Link("/context", callers.context),
    Dir("/.in"),
    Dir("/.in/{project}", exists=queries.is_asker),
    Dir("/.in/{project}/search"),
    Dir("/.in/{project}/search/{words}", entries=queries.hit_names, exists=queries.is_query, live=True),
    Link("/.in/{project}/search/{words}/{name}", queries.hit),
    Dir("/.in/{project}/context"),
    File("/.in/{project}/context/{task}", queries.context),
    Dir(callers.OUTSIDE, entries=callers.outside_names, live=True),
    Link(callers.OUTSIDE + "/recent", callers.outside_recent),
    File(callers.OUTSIDE + "/{name}", callers.outside_file, mode=FILE),
    Dir("/why"),
    Link("/why/{path...}", functools.partial(past.mirrored_link, "/why")),
    Dir("/why/{path...}", exists=past.is_folder, live=True),
    File("/why/{path...}", past.why),
    Dir("/history"),
    Link("/history/{path...}", functools.partial(past.mirrored_link, "/history")),
    File("/history/{path...}", past.version),
    Dir("/history/{path...}", entries=past.version_names, exists=past.has_history, live=True),
    Dir(places.SNAPSHOT_LINKS, entries=past.snapshot_names, live=True),
    Link(places.SNAPSHOT_LINKS + "/{name}", past.snapshot_link),
    Dir(past.SNAPSHOTS),  # Each folder in it is a tree of its own, made of STORED.
    File("/ctl", records.nothing, mode=FILE),
    File("/errors", records.errors),
]


class Table:
    def __init__(self, routes: list[Route]) -> None:
        self._by_top: dict[str, list[tuple[list[str], Route]]] = {}
        for route in routes:
            parts = _parts(route.pattern)
            self._by_top.setdefault(parts[0] if parts else "", []).append((parts, route))

    def matching(self, path: str) -> Iterator[tuple[Route, list[str]]]:
        """The routes whose pattern fits `path`, each with the values of its {parts}."""
        names = _parts(path)
        for parts, route in self._by_top.get(names[0] if names else "", ()):
            if (values := _fit(parts, names)) is not None:
                yield route, values

    def fixed_names(self, folder: str) -> list[str]:
        names = _parts(folder)
        routes = self._by_top.get(names[0], []) if names else [r for group in self._by_top.values() for r in group]
        return [
            parts[-1]
            for parts, _ in routes
            if parts and parts[-1][0] not in "{." and _fit(parts[:-1], names) is not None
        ]


def _parts(path: str) -> list[str]:
    return path.split("/")[1:] if path != "/" else []


def _fit(parts: list[str], names: list[str]) -> list[str] | None:
    if parts and parts[-1].endswith("...}") and len(names) >= len(parts):
        names = [*names[: len(parts) - 1], "/" + "/".join(names[len(parts) - 1 :])]
    if len(parts) != len(names) or any(p != n and p[0] != "{" for p, n in zip(parts, names, strict=True)):
        return None
    return [name for part, name in zip(parts, names, strict=True) if part[0] == "{"]


TODAY = Table(STORED + VIEWS)
SNAPSHOT = Table(STORED)
