"""Episodes, and one as a timeline."""

from dhee.integrations.web.views.review import find
from dhee.memory.core import Document, Memory, places
from dhee.memory.episodes.feature import EpisodeAttributes
from dhee.memory.learnings import learnings, trials
from dhee.store import activity, events

_LONGEST = 8000  # characters of one event


def _summary(memory: Memory, episode: Document) -> dict[str, object]:
    attributes = EpisodeAttributes.of(episode)
    return {
        "id": episode.uid,
        "path": episode.path,
        "title": attributes.title or episode.name,
        "agent": attributes.agent,
        "project": memory.project_name(episode.project),
        "succeeded": trials.succeeded(memory, episode),
        "at": episode.at,
    }


def episodes(memory: Memory, words: str = "", limit: int = 50) -> object:
    project = memory.project()
    found = activity.titled(memory.db, places.EPISODE, project and project.id, words, limit + 1)
    return {"episodes": [_summary(memory, episode) for episode in found[:limit]], "more": len(found) > limit}


def episode(memory: Memory, uid: str) -> object:
    document = find(memory, uid)
    happened = (
        e._replace(text=e.text[:_LONGEST], output=e.output[-_LONGEST:])
        for e in events.of_episode(memory.db, document.id)
    )
    taught = memory.documents.linked(document.id, learnings.DERIVED_FROM, outward=False)
    verdicts = trials.of(memory, document)
    return _summary(memory, document) | {
        "events": [event._asdict() for event in happened],
        "feedback": verdicts[-1].good if verdicts else None,
        "taught": [{"path": d.path, "title": learnings.title_of(memory, d)} for d in taught if d.live],
    }
