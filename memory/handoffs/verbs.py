"""checkpoint."""

from typing import TypedDict

from dhee.memory.core import Answer, Flag, Tool, View, verb
from dhee.memory.handoffs import checkpoints, handoff
from dhee.memory.scenes import checkpoints as scene_checkpoints
from dhee.memory.text import capture


class Checkpoint(TypedDict):
    session_saved: bool
    session_id: str | None  # the episode's id
    path: str  # of the handoff
    episode: str | None
    candidates: list[str]
    reminder: str | None
    scene: str  # the path of its card


@verb(
    "SUMMARY",
    prose=True,
    what_worked=Flag("--what-worked", "becomes a candidate", "TEXT"),
    what_failed=Flag("--what-failed", "becomes a candidate", "TEXT"),
    decisions=Flag("--decision", "a decision that stands; may be repeated", "TEXT"),
    todos=Flag("--todo", "something left to do; may be repeated", "TEXT"),
    files_touched=Flag("--file", "a file that was touched; may be repeated", "PATH"),
    remember_to=Flag("--remember-to", "a reminder, shown at each start until it is removed", "TEXT"),
    trigger_keywords=Flag("--trigger", "a word of a task that calls the reminder up; may be repeated", "WORD"),
    status=Flag("--status", "active, paused (the default) or completed", "STATUS"),
    scene=Flag("--scene", "the piece of work that it is about; by default that is worked out", "NAME"),
    done=Flag("--done", "the work is finished, so its scene ends"),
    tool=Tool(
        "Hand your work to the next agent. What worked or failed becomes a candidate lesson. status: active, paused "
        "or completed.",
        without=("scene", "done"),
    ),
)
def checkpoint(
    view: View,
    summary: str,
    *,
    what_worked: str | None = None,
    what_failed: str | None = None,
    decisions: list[str] | None = None,
    todos: list[str] | None = None,
    files_touched: list[str] | None = None,
    remember_to: str | None = None,
    trigger_keywords: list[str] | None = None,
    status: str = "paused",
    scene: str | None = None,
    done: bool = False,
) -> Answer[Checkpoint]:
    """Hand your work over: bring its scene up to date, and write the branch's handoff and an episode."""
    lists = [decisions or [], todos or [], files_touched or []]
    report = checkpoints.checked(
        handoff.Handoff(summary, "completed" if done else status or "paused", what_worked, what_failed, *lists)
    )
    saved, card = scene_checkpoints.checkpoint(view.memory, report, scene, done, remember_to, trigger_keywords or ())
    told = Checkpoint(
        session_saved=True,
        session_id=saved.episode.uid if saved.episode else None,
        path=saved.handoff.path,
        episode=saved.episode.path if saved.episode else None,
        candidates=[candidate.path for candidate in saved.candidates],
        reminder=saved.reminder.path if saved.reminder else None,
        scene=card,
    )
    texts = [summary, what_worked, what_failed, remember_to, *(item for items in lists for item in items)]
    notice = capture.masking_notice(capture.count_masked(*filter(None, texts)))
    return Answer(told, "\n".join(filter(None, [told["path"], *told["candidates"], told["reminder"]])), [notice])
