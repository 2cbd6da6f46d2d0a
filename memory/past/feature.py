"""The past: /why, /history and /snapshots, and the verbs that explain, undo and erase."""

from dhee.memory.core import Dir, Feature, File, Link, computed, late, places

_tree = late("dhee.memory.past.tree")
_verbs = late("dhee.memory.past.verbs")

FEATURE = Feature(
    order=90,
    areas=[
        computed(
            Dir("/why"),
            Link("/why/{path...}", _tree.why_link),
            Dir("/why/{path...}", exists=_tree.is_folder, live=True),
            File("/why/{path...}", _tree.why),
        ),
        computed(
            Dir("/history"),
            Link("/history/{path...}", _tree.history_link),
            File("/history/{path...}", _tree.version),
            Dir("/history/{path...}", entries=_tree.versions, exists=_tree.has_history, live=True),
        ),
        computed(
            Dir(places.SNAPSHOT_LINKS, entries=_tree.snapshot_names, live=True),
            Link(places.SNAPSHOT_LINKS + "/{name}", _tree.snapshot_link),
            Dir(places.SNAPSHOTS),  # Each folder in it is a tree of its own, made of the areas that are `in_snapshots`.
        ),
    ],
    verbs=[_verbs.why, _verbs.history, _verbs.undo, _verbs.forget, _verbs.snapshot],
)
