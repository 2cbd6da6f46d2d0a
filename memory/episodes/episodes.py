"""Episodes: what an agent did. The events are kept whole; the file in the tree is their readable form."""

import re
from typing import NamedTuple

from dhee.memory.core import Document, Memory, places, projects
from dhee.memory.core.imports import Put, put
from dhee.memory.core.projects import Checkout
from dhee.memory.episodes import passages
from dhee.memory.episodes.feature import EpisodeAttributes
from dhee.memory.text import capture, tools
from dhee.memory.text.names import slug
from dhee.store import events as stored_events
from dhee.store import times
from dhee.store.errors import Invalid
from dhee.store.events import Event
from dhee.store.text import fingerprint, shorten

_SHOWN_LINES = 4  # of a tool's output; the end of it is where the result is
_LONGEST_SHOWN = 20_000  # characters of one command
_LONGEST_TURN = 1 << 20
_LARGEST = places.LARGEST_FILE - 100
_REST_IS_CUT = b"\n[the rest is cut]\n"


class Episode(NamedTuple):
    events: list[Event]
    source: str | None = None
    project: Checkout | None = None  # the caller's, if none
    agent: str | None = None
    at: float | None = None
    task: str | None = None
    outcome: str | None = None


def record(memory: Memory, episode: Episode, *, key: str | None = None) -> Put:
    """Store an episode. One that is known, by `key`, its id or else its content, is brought up to date."""
    episode = cleaned(episode)
    if not episode.events:
        raise Invalid("the episode holds no text and no tool call")
    is_unique = key is not None  # A caller's own key holds in every project; an id only in its own.
    if key is None and episode.source:
        key = f"{episode.agent or ''}:{episode.source}"
    origin = f"episode:{key or fingerprint(repr(episode._replace(project=None)).encode()).hex()}"
    with memory.change("record"):
        project = (
            projects.register(memory.db, episode.project, memory.clock()) if episode.project else memory.own_project()
        )
        known = by_key(memory, key or "") if is_unique else memory.documents.by_origin(origin, project and project.id)
        at = episode.at if episode.at is not None else known.at if known else memory.clock()
        agent = episode.agent or (EpisodeAttributes.of(known).agent if known else memory.caller.agent)
        task = episode.task or next((shorten(event.text, 120) for event in episode.events if event.role == "user"), "")
        attributes = EpisodeAttributes(
            source=episode.source, agent=agent, task=episode.task, title=shorten(task, 120), outcome=episode.outcome
        )
        data = _render(episode._replace(at=at, agent=agent, task=task), project and project.name)
        if known and known.live:
            if memory.documents.read(known) == data and stored_events.of_episode(memory.db, known.id) == episode.events:
                return Put(known, "unchanged")
            path = known.path
        else:
            path = memory.free_path(f"{places.EPISODES}/{times.day(at)}", slug(task or episode.source or "", "episode"))
        stored = put(
            memory,
            path,
            places.EPISODE,
            data,
            known=known,
            revives=True,
            marks=[identity(episode.events), origin if is_unique else ""],
            project=project and project.id,
            attributes=attributes,
            origin=origin,
            at=at,
        )
        if stored.document:
            stored_events.replace(memory.db, stored.document.id, episode.events)
        return stored._replace(result="updated") if stored.result == "unchanged" else stored  # Its events changed.


def extend(memory: Memory, more: Episode, key: str) -> Document | None:
    """Add events, which are masked already, to the episode of this key. Nothing, if that has been forgotten."""
    with memory.change("record") as writer:
        known = by_key(memory, key)
        gets_its_title = known and not EpisodeAttributes.of(known).title and any(e.role == "user" for e in more.events)
        if known is None or not known.live or gets_its_title:
            earlier = stored_events.of_episode(memory.db, known.id) if known else []
            return record(memory, more._replace(events=earlier + more.events), key=key).document
        parts = f"\n{_parts(more.events, stored_events.last_role(memory.db, known.id))}".encode()
        if known.size + len(parts) < _LARGEST:
            known = writer.append(known, parts, at=known.at)
        elif not (data := memory.documents.read(known)).endswith(_REST_IS_CUT):
            known = writer.update(known, known, _within_limit(data + parts), at=known.at)
        stored_events.add(memory.db, known.id, more.events)
        passages.add_events(memory, writer, known, more.events)
        return known


def by_key(memory: Memory, key: str) -> Document | None:
    return memory.documents.by_origin_anywhere(f"episode:{key}")


def cleaned(episode: Episode) -> Episode:
    def clean(text: str | None) -> str | None:
        return capture.clean(text).strip() or None if text else None

    events = [
        event._replace(
            text=capture.clean(event.text if event.tool else capture.without_private(event.text)),
            tool=clean(event.tool),
            output=capture.clean(event.output, is_output=True),
        )
        for event in episode.events
    ]
    return episode._replace(
        events=[event for event in events if event.tool or event.text.strip()],
        source=clean(episode.source),
        agent=clean(episode.agent),
        task=clean(capture.without_private(episode.task or "")),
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
    listed = "\n".join(f"- {name}: {value}" for name, value in facts.items() if value)
    head = f"# {shorten(episode.task or 'Episode', 300)}\n\n{listed}\n\n"
    return _within_limit((head + _parts(episode.events, None)).encode())


def _parts(events: list[Event], speaker: str | None) -> str:
    """The events as Markdown. `speaker` is the role of the one before them."""
    parts = []
    for event in events:
        if event.role != speaker:
            speaker = event.role
            parts.append("## Commands" if event.tool else f"## {event.role.capitalize()}")
        parts.append(_call(event) if event.tool else _middle_cut(event.text.strip(), _LONGEST_TURN))
    return "\n\n".join(parts) + "\n"


def _within_limit(data: bytes) -> bytes:
    return data if len(data) <= _LARGEST else data[:_LARGEST].decode(errors="ignore").encode() + _REST_IS_CUT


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


def _middle_cut(text: str, limit: int) -> str:
    half = limit // 2
    return text if len(text) <= limit else f"{text[:half]}\n[{len(text) - limit} more characters]\n{text[-half:]}"
