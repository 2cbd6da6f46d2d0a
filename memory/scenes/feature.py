"""Scenes: their cards under /scenes, the timeline, and the project's goals."""

from typing import Literal

from dhee.memory.core import Area, Attributes, Dir, Feature, File, Kind, Link, computed, late

SCENE = "scene"
SceneState = Literal["open", "done", "dropped"]  # A scene's state is its folder.
ARRIVALS: dict[SceneState, str] = {"open": "reopen", "done": "finish", "dropped": "drop"}

_tree = late("dhee.memory.scenes.tree")
_timeline = late("dhee.memory.scenes.timeline")
_PROJECT = "/projects/{project}"


class SceneAttributes(Attributes):
    branch: str | None = None  # None if it was opened by hand, or outside git
    folder: str | None = None  # where its agent stood, if that is outside the checkout. It is not synced.
    own: str = ""  # the marks of the lines that Dhee wrote; see `Card`
    dismissed: str = ""  # the marks of those that the user has since removed


FEATURE = Feature(
    order=55,
    kinds=[
        Kind(
            SCENE,
            plural="scenes",
            must_be_text=True,
            may_be_empty=False,
            is_named_by_text=True,
            save=_tree.save,
            passages=_tree.passages,
            is_of_a_time=True,
            is_found_for_context=False,
            tag="handoff",
            shows_use=False,
            facts=_tree.story,
            own_words=late("dhee.memory.scenes.cards").own_words,
        )
    ],
    areas=[
        computed(Dir(_PROJECT + "/scenes"), Link("/scenes", _tree.scenes_link), in_snapshots=True),
        *(
            Area(
                f"{_PROJECT}/scenes/{state}",
                admits=_tree.admits,
                is_gated=False,
                markdown_depth=1,
                on_move=_tree.on_move,
                arrival=action,
            )
            for state, action in ARRIVALS.items()
        ),
        computed(
            Dir(_PROJECT + "/timeline", entries=_timeline.names, live=True),
            File(_PROJECT + "/timeline/{period}", _timeline.page),
            Link("/timeline", _tree.timeline_link),
            in_grep=False,
        ),
        computed(Link(_PROJECT + "/goals.md", _tree.goals_link), in_snapshots=True),
    ],
    verbs=[_timeline.timeline],
    context=[late("dhee.memory.scenes.context").offer],
    before_start=late("dhee.memory.scenes.upkeep").before_start,
    sleep_stages=[("scenes", late("dhee.memory.scenes.upkeep").in_sleep)],
)
