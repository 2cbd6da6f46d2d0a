"""/agents: links to the episodes, handoffs and learnings of each agent."""

from dhee.memory.core import View, places
from dhee.store import paths
from dhee.store.documents import authors


def _links(view: View) -> dict[str, dict[str, dict[str, str]]]:
    """By agent, by folder and by name: where each link leads."""

    def gather() -> dict[str, dict[str, dict[str, str]]]:
        found: dict[str, dict[str, dict[str, str]]] = {}
        db = view.memory.db

        def add(agent: str, kind: str, name: str, target: str) -> None:
            agent = agent.replace("/", "-").lstrip(".")[:60] or "unknown"
            found.setdefault(agent, {}).setdefault(kind, {})[name.encode()[:250].decode(errors="ignore")] = target

        for agent, path in authors.named_in_attributes(db, places.EPISODES):
            add(agent, "episodes", path.removeprefix(places.EPISODES + "/").replace("/", "-"), path)
        for folder in ("/learnings", places.SKILLS):
            for agent, path in authors.first(db, folder, places.LEARNING):
                root = places.root_of(path)
                add(agent, "learnings", paths.split(root)[1], root)
        for project in view.entries("/projects"):
            for agent, path in authors.every(db, places.handoffs_folder(project.name), places.HANDOFF):
                add(agent, "handoffs", f"{project.name}-{path.split('/')[-2]}.md", path)
        return found

    return view.recent("agents", gather)


def names(view: View) -> list[str]:
    return list(_links(view))


def is_agent(view: View, agent: str) -> bool:
    return agent in _links(view)


def kinds(view: View, agent: str) -> list[str]:
    return ["episodes", "handoffs", "learnings"]


def is_kind(view: View, agent: str, kind: str) -> bool:
    return kind in kinds(view, agent)


def link_names(view: View, agent: str, kind: str) -> list[str]:
    return list(_links(view).get(agent, {}).get(kind, {}))


def link(view: View, agent: str, kind: str, name: str) -> str | None:
    return _links(view).get(agent, {}).get(kind, {}).get(name)
