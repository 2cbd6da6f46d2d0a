"""Writing a handoff."""

from collections.abc import Sequence
from typing import NamedTuple

from dhee.memory.core import Document, Memory, places, projects
from dhee.memory.episodes import episodes
from dhee.memory.handoffs.feature import HandoffAttributes
from dhee.memory.handoffs.handoff import STATUSES, Handoff, body, branch_folder, page, scene_mark
from dhee.memory.learnings import learnings
from dhee.memory.notes import notes
from dhee.memory.text import capture
from dhee.store import paths
from dhee.store.errors import UsageError
from dhee.store.events import Event
from dhee.store.text import shorten


class Saved(NamedTuple):
    handoff: Document
    episode: Document | None
    candidates: list[Document]
    reminder: Document | None


def checked(report: Handoff) -> Handoff:
    if report.status not in STATUSES:
        raise UsageError(f"unknown status '{report.status}'; use one of: {', '.join(STATUSES)}")
    return report._replace(summary=capture.required(report.summary, "the summary"))


def checkpoint(
    memory: Memory, report: Handoff, remember_to: str | None, triggers: Sequence[str], scene: Document, tests: str
) -> Saved:
    """Write the handoff and an episode. What worked or failed becomes a candidate."""
    text = body(report)
    with memory.change("checkpoint") as writer:
        memory.own_project()
        path = paths.join(branch_folder(memory), places.LATEST)
        data = page(path, memory.clock(), memory.caller.agent, report.status, text, tests)
        document, episode = write(memory, path, data, text, report.status, scene=scene)
        candidates = []
        for kind, prefix, lesson in (
            ("heuristic", "", report.what_worked),
            ("contrast", "What failed: ", report.what_failed),
        ):
            if lesson and capture.clean(lesson).strip():
                candidates.append(learnings.propose(memory, prefix + lesson.strip(), kind=kind))
                if episode:
                    writer.link(candidates[-1], learnings.DERIVED_FROM, episode)
        reminder = notes.remember(memory, remember_to, reminder=triggers).document if remember_to else None
        return Saved(document, episode, candidates, reminder)


def write(
    memory: Memory,
    path: str,
    data: bytes,
    text: str,
    status: str | None = None,
    *,
    at: float | None = None,
    scene: Document | None = None,
) -> tuple[Document, Document | None]:
    """Make `data` the handoff at `path`, and keep `text` as an episode, which later handoffs do not replace."""
    places.check_size(path, len(data))
    with memory.change("checkpoint") as writer:
        project = memory.project_at(path)
        document = memory.documents.at(path)
        attributes = HandoffAttributes(source=None, scene=scene and scene_mark(scene, data))
        if document is None:
            memory.make_parents(writer, path)
            document = writer.create(path, places.HANDOFF, data, project=project, attributes=attributes, at=at)
        else:
            document = writer.update(document, document.with_attributes(attributes), data, at=at)
        if not capture.clean(text).strip():
            return document, None
        name = memory.project_name(project)
        told = episodes.Episode(
            [Event("checkpoint", text)],
            project=projects.Checkout(name) if name else None,
            at=writer.step.at,
            task=shorten(text.lstrip("# \n").partition("\n")[0], 120),
            outcome=status,
        )
        # Text that is added to a handoff grows its blob, and so belongs to the same episode.
        episode = episodes.record(memory, told, key=f"{document.uid}:{document.blob}").document
        if episode:
            writer.link(episode, learnings.DERIVED_FROM, document)
        return document, episode
