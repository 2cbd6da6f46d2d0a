"""Which scene a request belongs to, and which is most worth resuming."""

import os
import re
from collections import Counter

from dhee.memory.core import Memory
from dhee.memory.scenes import cards, scenes, subjects
from dhee.memory.scenes.prompts import Prompt
from dhee.memory.scenes.scenes import Scene
from dhee.memory.scenes.subjects import Words
from dhee.store.search import keywords, terms
from dhee.store.search.passages import Scope
from dhee.store.text import shorten
from dhee.store.times import DAY

# Unrelated work changes these too.
_COMMON_FILE = (
    r"(?i)readme.*|change(?:log|s).*|(?:agents|claude)\.md|package.*\.json|.*\.(?:lock|toml|mod|sum)|\.gitignore"
    r"|__init__\.py"
)
_UNFINISHED_COUNTS_FOR = 2 * DAY  # So yesterday's open to-dos come before today's quick fix that left none.


def subject_of(memory: Memory, scene: Scene) -> Words:
    card = scene.card
    return subjects.of(
        memory, *card.items(cards.TITLE), *card.items(cards.GOAL), *card.items(cards.ASKED), *card.open_items()
    )


def _all_words(memory: Memory, scene: Scene) -> Words:
    card = scene.card
    said = (item for section in (cards.STANDS, cards.SINCE, cards.NEXT, cards.TO_DO) for item in card.items(section))
    return subject_of(memory, scene) | subjects.of(memory, *said, *card.files())


def _telling(files: list[str]) -> set[str]:
    return {file for file in files if not re.fullmatch(_COMMON_FILE, os.path.basename(file))}


def likeness(memory: Memory, scene: Scene, prompt: Prompt, files: list[str]) -> float:
    """At 1 or more, the request and the files that it changed are this scene's work."""
    asked, own = subjects.of(memory, prompt.text), subject_of(memory, scene)
    shared = asked & own
    touched, known = _telling(files), _telling(scene.card.files())
    same_files = len(touched & known) / max(1, min(len(touched), len(known)))
    score = len(shared) / max(2.0, 0.5 * min(len(asked), len(own), 10))
    if prompt.resumes or (asked and asked <= own):
        score *= 2
    if same_files >= 0.5 and (not asked or shared - subjects.of(memory, *known)):  # A file's name is said either way.
        score += 0.5 if asked else 1
    if touched and known and not same_files and not prompt.resumes:
        score *= 0.7
    if not scene.is_on_branch_of(memory):
        return score / 2 if prompt.resumes else 0.0  # Only its own name calls work over from another branch.
    return score


def likest(memory: Memory, among: list[Scene], prompt: Prompt, files: list[str]) -> Scene | None:
    scored = [(likeness(memory, scene, prompt, files), scene) for scene in among]
    best = max(scored, key=lambda pair: pair[0], default=None)
    return best[1] if best and best[0] >= 1 else None


def by_deeds(memory: Memory, among: list[Scene], report: Words, files: list[str]) -> Scene | None:
    """For a request with no subject: the scene whose files its turn changed, or of which its report tells."""

    def fits(scene: Scene) -> bool:
        touched, known = _telling(files), _telling(scene.card.files())
        return bool(touched & known) or len(report & subject_of(memory, scene)) > (3 if touched and known else 1)

    return next((scene for scene in among if not is_settled(scene) and fits(scene)), None)


def handled(memory: Memory, among: list[Scene], prompt: Prompt, committed: set[str]) -> Scene | None:
    """The scene whose work a turn of housekeeping commits, or else names, or else the last one with changes."""
    asked = subjects.of(memory, prompt.text)

    def fit(scene: Scene) -> tuple[int, int, float]:
        named = asked & (subject_of(memory, scene) | subjects.of(memory, scene.branch or ""))
        return len(committed.intersection(scene.card.files())), len(named), scene.at

    best = max((scene for scene in among if scene.card.files()), key=fit, default=None)
    return best if best and (fit(best)[0] or not committed) else None


def is_related(memory: Memory, scene: Scene, prompt: Prompt) -> bool:
    asked = subjects.of(memory, prompt.text)
    return not asked or prompt.resumes or bool(asked & _all_words(memory, scene))


def leaves(memory: Memory, scene: Scene, prompt: Prompt, files: list[str], said: Words = frozenset()) -> bool:
    """Whether a conversation moves on from its scene with this request. In doubt it stays.

    `said` is the agent's last report, of which the card holds only the ends.
    """
    if prompt.sort != "task":
        return False
    asked = subjects.of(memory, prompt.text)
    touched, known = _telling(files), _telling(scene.card.files())
    share = len(asked & _all_words(memory, scene)) / max(1, len(asked))
    if prompt.moves_on or not scene.is_on_branch_of(memory):
        return share < 0.5 and len(asked) > 1
    has_other_files = bool(touched and known and not touched & known)
    if not has_other_files and len(asked & said) >= max(2, len(asked) / 5):
        return False
    if scene.state != "open" or is_settled(scene):
        return (
            len(asked) > 1
            and share < (0.5 if has_other_files else 0.25)
            and (has_other_files or not prompt.refers_back)
        )
    if prompt.refers_back or touched & known:
        return False
    return (share < 0.25 and len(asked) > 1) if has_other_files else (share < 0.15 and len(asked) > 2)


def is_settled(scene: Scene) -> bool:
    """Whether its work is committed and nothing is known to be left, though nobody has said that it is done."""
    return bool(scene.card.items(cards.COMMITS)) and not (scene.card.uncommitted() or is_unfinished(scene))


def is_unfinished(scene: Scene) -> bool:
    card = scene.card
    return bool(card.open_items() or card.items(cards.FAILING) or card.fact("Unfinished"))


def left_at_merge(scene: Scene) -> list[str]:
    """If a merge ended it, the to-dos that were about something else."""
    ends = [entry.detail for entry in scene.card.logged() if entry.what == "done"]
    left = scene.card.open_items() if ends and "was merged" in ends[-1] else []
    return [item for item in left if not re.search(r"(?i)\b(?:review|merg|pr\b|pull request|push|commit|ci\b)", item)]


def by_worth(memory: Memory, among: list[Scene]) -> list[Scene]:
    """Those of the caller's branch first, and among them the recent and the unfinished."""

    def worth(scene: Scene) -> tuple[bool, float]:
        is_pressing = is_unfinished(scene) and not scene.card.fact("Left")
        return scene.is_on_branch_of(memory), scene.at + (_UNFINISHED_COUNTS_FOR if is_pressing else 0)

    return sorted(among, key=worth, reverse=True)


def named_by(memory: Memory, prompt: Prompt) -> list[Scene]:
    """The project's scenes that have most of a request's words, whatever their age and state."""
    project = memory.project()
    words = [word for word in terms.content_words(prompt.text)[:20] if subjects.of(memory, word)]
    if not (project and words):
        return []
    scope = Scope(project.id, under=scenes.folder_of(project.name))
    hits = Counter(
        number for word in keywords.look_up(memory.db, words, scope) for number in {p.document for p in word.postings}
    )
    best = sorted(hits, key=lambda number: (hits[number], number), reverse=True)[:5]
    return by_worth(memory, [Scene(memory, document) for document in memory.documents.by_ids(best).values()])


def purpose_for(memory: Memory, request: str) -> str:
    """The line of the project's goals that a request clearly serves, if there is one."""
    text = memory.bytes_at(scenes.goals_of(scenes.callers_project(memory))).decode(errors="replace")
    goals = [line.lstrip("#-*+0123456789.) ").strip() for line in text.splitlines()[:200]]
    asked = subjects.of(memory, request) if goals else frozenset()
    shared, goal = max(((len(asked & subjects.of(memory, goal)), goal) for goal in goals), default=(0, ""))
    return shorten(goal, 160) if shared >= 2 else ""
