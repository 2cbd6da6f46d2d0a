"""/agents and /shared."""

from typing import TYPE_CHECKING

from dhee.memory.core import places
from dhee.store import paths, times
from dhee.store.documents import authors
from dhee.vfs.entries import Content

if TYPE_CHECKING:
    from dhee.vfs.tree import Tree

_INBOX = 50


def shared(tree: "Tree") -> str:
    from dhee.memory.messages import messages

    return messages.folder(tree.memory)


def inbox(tree: "Tree", project: str) -> Content:
    from dhee.memory.messages import messages

    recent = messages.messages(tree.memory, places.shared_folder(project))[-_INBOX:]
    text = "".join(f"{times.iso(message.at)} {message.agent}: {message.text}\n" for message in recent)
    return Content.of(text.encode(), int(recent[-1].at * 1e9) if recent else None)


def _links(tree: "Tree") -> dict[str, dict[str, dict[str, str]]]:
    """By agent, by folder and by name: where each link leads."""

    def gather() -> dict[str, dict[str, dict[str, str]]]:
        found: dict[str, dict[str, dict[str, str]]] = {}
        db = tree.memory.db

        def add(agent: str, kind: str, name: str, target: str) -> None:
            agent = agent.replace("/", "-").lstrip(".")[:60] or "unknown"
            found.setdefault(agent, {}).setdefault(kind, {})[name.encode()[:250].decode(errors="ignore")] = target

        for agent, path in authors.named_in_attributes(db, places.EPISODES):
            add(agent, "episodes", path.removeprefix(places.EPISODES + "/").replace("/", "-"), path)
        for folder in ("/learnings", places.SKILLS):
            for agent, path in authors.first(db, folder, places.LEARNING):
                root = places.root_of(path)
                add(agent, "learnings", paths.split(root)[1], root)
        for project in tree.entries("/projects"):
            for agent, path in authors.every(db, places.handoffs_folder(project.name), places.HANDOFF):
                add(agent, "handoffs", f"{project.name}-{path.split('/')[-2]}.md", path)
        return found

    return tree.recent("agents", gather)


def names(tree: "Tree") -> list[str]:
    return list(_links(tree))


def is_agent(tree: "Tree", agent: str) -> bool:
    return agent in _links(tree)


def kinds(tree: "Tree", agent: str) -> list[str]:
    return ["episodes", "handoffs", "learnings"]


def is_kind(tree: "Tree", agent: str, kind: str) -> bool:
    return kind in kinds(tree, agent)


def link_names(tree: "Tree", agent: str, kind: str) -> list[str]:
    return list(_links(tree).get(agent, {}).get(kind, {}))


def link(tree: "Tree", agent: str, kind: str, name: str) -> str | None:
    return _links(tree).get(agent, {}).get(kind, {}).get(name)
