"""The timeline: what was worked on in a day, a week or a month, read from the logs of the cards."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple, TypedDict

from dhee.memory.core import Answer, Attributes, Content, Document, Flag, Memory, View, places, verb
from dhee.memory.scenes import cards, scenes, subjects
from dhee.memory.scenes.cards import Logged
from dhee.memory.scenes.feature import SCENE
from dhee.memory.scenes.scenes import Scene
from dhee.memory.search import dates
from dhee.store import projects, times
from dhee.store.errors import UsageError
from dhee.store.text import one_line
from dhee.store.times import DAY

_USUAL_SPAN = 14 * DAY
_OUTCOMES = {
    "opened": "Opened",
    "reopened": "Reopened",
    "done": "Done",
    "dropped": "Dropped",
    "decided": "Decided",
    "committed": "Commit",
}
_LATEST = 9e9


class Worked(NamedTuple):
    scene: Scene
    entries: list[Logged]


class Row(TypedDict):
    """One scene on one day, or a conversation that belongs to no scene."""

    day: str
    project: str | None
    path: str
    title: str
    state: str | None
    purpose: str | None
    agents: list[str]
    outcomes: list[str]
    decisions: list[str]
    commits: list[str]


def _of_project(memory: Memory, found: list[Document], project: str | None) -> list[Document]:
    """With no project, those of all."""
    known = projects.named(memory.db, project or "")
    return [document for document in found if project is None or (known and document.project == known.id)]


def work_in(memory: Memory, project: str | None, start: float, end: float) -> list[Worked]:
    """The scenes on which something happened in this time, oldest first."""
    touched = memory.documents.changed_since(SCENE, start)
    found = (Scene(memory, document) for document in _of_project(memory, touched, project))
    worked = (Worked(scene, [entry for entry in _log_of(scene) if start <= entry.at < end]) for scene in found)
    return sorted((work for work in worked if work.entries), key=lambda work: work.entries[0].at)


def _log_of(scene: Scene) -> list[Logged]:
    return scene.card.logged() or [Logged(scene.at, "opened", "")]  # A card that a user has only just written has none.


def outcomes(entries: Iterable[Logged]) -> list[str]:
    return [f"{_OUTCOMES[what]}: {detail}".removesuffix(": ") for _, what, detail in entries if what in _OUTCOMES]


def _rows(memory: Memory, project: str | None, start: float, end: float, words: str = "") -> list[Row]:
    wanted, timed, filed = subjects.of(memory, words), list[tuple[float, Row]](), set[str]()

    def fits(text: str) -> bool:
        return wanted <= subjects.of(memory, text) if wanted else words.lower() in text.lower()

    for scene, entries in work_in(memory, project, start, end):
        filed.update(scene.card.items(cards.EPISODES))
        for day in dict.fromkeys(times.local_day(entry.at) for entry in entries) if fits(scene.card.text) else ():
            own = [entry for entry in entries if times.local_day(entry.at) == day]
            row = Row(
                day=day,
                project=places.project_name(scene.path),
                path=scene.path,
                title=scene.title,
                state=scene.state,
                purpose=scene.card.fact("Purpose") or None,
                agents=[entry.detail for entry in own if entry.what == "worked"],
                outcomes=outcomes(entry for entry in own if entry.what not in ("decided", "committed")),
                decisions=[entry.detail for entry in own if entry.what == "decided"],
                commits=[entry.detail for entry in own if entry.what == "committed"],
            )
            timed.append((own[0].at, row))
    for episode in _of_project(memory, memory.documents.recent(places.EPISODE, start, 100_000), project):
        title = Attributes.of(episode).title or episode.name
        if episode.at < end and episode.path not in filed and fits(title):
            row = Row(
                day=times.local_day(episode.at),
                project=memory.project_name(episode.project),
                path=episode.path,
                title=title,
                state=None,
                purpose=None,
                agents=[],
                outcomes=[],
                decisions=[],
                commits=[],
            )
            timed.append((episode.at, row))
    return [row for _, row in sorted(timed, key=lambda pair: pair[0])]


def _render(rows: list[Row], *, names_projects: bool) -> str:
    lines: list[str] = []
    for day in dict.fromkeys(row["day"] for row in rows):
        lines += ["", f"## {day}, {date.fromisoformat(day):%A}", ""]
        for row in (row for row in rows if row["day"] == day):
            marks = [row["project"] if names_projects else None, row["state"] or "a conversation", *row["agents"]]
            lines.append(f"- {row['title']} ({', '.join(filter(None, marks))}) {row['path']}")
            told = [*([f"Purpose: {row['purpose']}"] if row["purpose"] else []), *row["outcomes"]]
            told += [
                *(f"Decided: {text}" for text in row["decisions"]),
                *(f"Commit: {text}" for text in row["commits"]),
            ]
            lines += [f"  - {text}" for text in told]
    return "\n".join(map(one_line, lines[1:]))


def _owner(project: str) -> str | None:
    return None if project == places.GLOBAL else project


def names(view: View, project: str) -> list[str]:
    days = {date.fromisoformat(row["day"]) for row in _all_rows(view, project)}
    return [name for day in days for name in (f"{day}.md", f"{day:%G-W%V}.md", f"{day:%Y-%m}.md")]


def _all_rows(view: View, project: str) -> list[Row]:
    return view.recent(("timeline", project), lambda: _rows(view.memory, _owner(project), 0, _LATEST))


def page(view: View, project: str, period: str) -> Content | None:
    """A period in which nothing happened has a page too, which says so."""
    if (span := _days_of(period)) is None:
        return None
    first, after = (day.isoformat() for day in span)
    rows = [row for row in _all_rows(view, project) if first <= row["day"] < after]
    text = _render(rows, names_projects=_owner(project) is None) or "Nothing was recorded."
    return Content.of(f"# {period.removesuffix('.md')}\n\n{text}\n".encode())


def _days_of(name: str) -> tuple[date, date] | None:
    """The first day of a period, and the day after its last."""
    found = re.fullmatch(r"([12][0-9]{3})-(?:W([0-9]{2})|([0-9]{2})(?:-([0-9]{2}))?)\.md", name)
    if not found:
        return None
    year, week, month, day = (int(part) if part else None for part in found.groups())
    try:
        if week is not None:
            return (first := date.fromisocalendar(year or 0, week, 1)), first + timedelta(7)
        first = date(year or 0, month or 0, 1 if day is None else day)
    except ValueError:
        return None
    return first, first + timedelta(1) if day else (first + timedelta(31)).replace(day=1)


def _span(text: str, now: float) -> tuple[float, float]:
    """A day or a longer period has a start and an end. Any other time is a moment."""
    if days := _days_of(f"{text.strip()}.md"):
        first, after = (datetime(day.year, day.month, day.day).timestamp() for day in days)
        return first, after
    try:
        return (moment := times.parse_past(text, now)), moment
    except ValueError:
        if span := dates.named_in(text, now) or dates.named_in(f"on {text}", now):
            return span
    raise UsageError(f"'{text}' is not a time; give one like yesterday, 'last tuesday', 3d or 2026-03-01")


@verb(
    "[WORDS]",
    prose=True,
    since=Flag("--since", "from this time (default: two weeks ago, or with WORDS or --until, ever)", "TIME"),
    until=Flag("--until", "up to this time, or to the end of this day", "TIME"),
    everywhere=Flag("--all", "of every project"),
)
def timeline(
    view: View, words: str = "", *, since: str | None = None, until: str | None = None, everywhere: bool = False
) -> Answer[dict[str, list[Row]]]:
    """List the work of each day: its scenes, outcomes, decisions and commits. WORDS keep the scenes that have them."""
    memory, now = view.memory, view.memory.clock()
    start = _span(since, now)[0] if since is not None else 0 if words or until else now - _USUAL_SPAN
    end = _LATEST if until is None else _span(until, now)[1]
    if start >= end:
        raise UsageError("--since must be before --until")
    if since is None and until is None and (named := dates.named_in(words, now)):
        (start, end), words = named, " ".join(dates.other_words(words))
    project = None if everywhere else scenes.callers_project(memory)
    rows = _rows(memory, project, start, end, words)
    notice = (
        None
        if rows
        else "nothing was recorded in that time; --since goes further back, and --all takes in every project"
    )
    return Answer({"timeline": rows}, _render(rows, names_projects=project is None), [notice])
