"""Episodes: what an agent did. The events are kept whole; the file in the tree is their readable form."""

import re
from typing import NamedTuple

from dhee.memory import places, projects
from dhee.memory.core import Memory
from dhee.memory.projects import Checkout
from dhee.memory.text import capture, tools
from dhee.memory.text.names import slug
from dhee.store import events as stored_events
from dhee.store import times
from dhee.store.documents import erasure
from dhee.store.documents.reader import Document
from dhee.store.documents.writer import encode_attributes
from dhee.store.errors import Invalid
from dhee.store.events import Event
from dhee.store.text import fingerprint, shorten

_SHOWN_LINES = 4  # of a tool's output; the end of it is where the result is
_LONGEST_SHOWN = 20_000  # characters of one turn or command


class Episode(NamedTuple):
    events: list[Event]
    source: str | None = None
    project: Checkout | None = None  # the caller's, if none
    agent: str | None = None
    at: float | None = None
    task: str | None = None
    outcome: str | None = None


class Recorded(NamedTuple):
    document: Document | None
    result: str  # added, updated, unchanged or forgotten


def record(memory: Memory, episode: Episode, *, key: str | None = None, masked: int = 0) -> Recorded:
    """Store an episode. One that is known, by `key`, its id or else its content, is brought up to date.

    Its first `masked` events come from the store, and are not searched for secrets again.
    """
    rest = cleaned(episode._replace(events=episode.events[masked:]))
    episode = rest._replace(events=episode.events[:masked] + rest.events)
    if not episode.events:
        raise Invalid("the episode holds no text and no tool call")
    content = identity(episode.events)
    is_unique = key is not None  # A caller's own key holds in every project; an id only in its own.
    if key is None and episode.source:
        key = f"{episode.agent or ''}:{episode.source}"
    origin = f"episode:{key or fingerprint(repr(episode._replace(project=None)).encode()).hex()}"
    with memory.change("record") as writer:
        if erasure.was_forgotten(memory.db, content) or (
            is_unique and erasure.was_forgotten(memory.db, origin.encode())
        ):
            return Recorded(None, "forgotten")
        project = (
            projects.register(memory.db, episode.project, memory.clock()) if episode.project else memory.own_project()
        )
        known = by_key(memory, key or "") if is_unique else memory.documents.by_origin(origin, project and project.id)
        at = episode.at if episode.at is not None else known.at if known else memory.clock()
        agent = episode.agent or (known.attributes["agent"] if known else memory.caller.agent)
        task = episode.task or next((shorten(event.text, 120) for event in episode.events if event.role == "user"), "")
        attributes = {
            "source": episode.source,
            "agent": agent,
            "task": episode.task,
            "title": shorten(task, 120),
            "outcome": episode.outcome,
        }
        data = _render(episode._replace(at=at, agent=agent, task=task), project and project.name)
        if known and known.live:
            if memory.documents.read(known) == data and stored_events.of_episode(memory.db, known.id) == episode.events:
                return Recorded(known, "unchanged")
            path = known.path
        else:
            path = memory.free_path(f"{places.EPISODES}/{times.day(at)}", slug(task or episode.source or "", "episode"))
            memory.make_parents(writer, path)
        if known:
            document = writer.move(known, path, known.project)
            document = writer.update(document, document._replace(attrs=encode_attributes(attributes)), data, at=at)
        else:
            document = writer.create(
                path, places.EPISODE, data, project=project and project.id, attributes=attributes, origin=origin, at=at
            )
        stored_events.replace(memory.db, document.id, episode.events)
        return Recorded(document, "updated" if known and known.live else "added")


def by_key(memory: Memory, key: str) -> Document | None:
    return memory.documents.by_origin_anywhere(f"episode:{key}")


def cleaned(episode: Episode) -> Episode:
    def clean(text: str | None) -> str | None:
        return capture.clean(text).strip() or None if text else None

    events = [
        Event(event.role, capture.clean(event.text), clean(event.tool), capture.clean(event.output), event.exit)
        for event in episode.events
    ]
    return episode._replace(
        events=[event for event in events if event.tool or event.text.strip()],
        source=clean(episode.source),
        agent=clean(episode.agent),
        task=clean(episode.task),
        outcome=clean(episode.outcome),
    )


def identity(events: list[Event]) -> bytes:
    """What `forget` knows an episode by."""
    return "\n".join(event.text for event in events).encode()


def _render(episode: Episode, project: str | None) -> bytes:
    facts = {
        "Project": project,
        "Agent": episode.agent,
        "When": times.iso(episode.at or 0),
        "Outcome": episode.outcome,
        "Source": episode.source,
    }
    parts = [
        f"# {shorten(episode.task or 'Episode', 300)}",
        "\n".join(f"- {name}: {value}" for name, value in facts.items() if value),
    ]
    speaker = None
    for event in episode.events:
        if event.role != speaker:
            speaker = event.role
            parts.append("## Commands" if event.tool else f"## {event.role.capitalize()}")
        parts.append(_call(event) if event.tool else _cut(event.text.strip(), 50 * _LONGEST_SHOWN))
    data = "\n\n".join(parts).encode() + b"\n"
    room = places.LARGEST_FILE - 100
    return data if len(data) <= room else data[:room].decode(errors="ignore").encode() + b"\n[the rest is cut]\n"


def _call(event: Event) -> str:
    prompt = "$" if tools.is_shell(event.tool) else f"{event.tool}:"
    output = event.output.strip().splitlines()
    lines = [f"{prompt} {_cut(event.text.strip(), _LONGEST_SHOWN)}"]
    if len(output) > _SHOWN_LINES:
        lines.append(f"[{len(output) - _SHOWN_LINES} earlier lines]")
    lines += [_cut(line, 240) for line in output[-_SHOWN_LINES:]]
    if event.exit:
        lines.append(f"[exit {event.exit}]")
    text = "\n".join(lines)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text}\n{fence}"


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]} [{len(text) - limit} more characters]"
