"""Handoffs: one for each branch of each project, /handoff, and `checkpoint`."""

from dhee.memory.core import Area, Attributes, Dir, Feature, File, Kind, Link, computed, late, places
from dhee.store.documents import FILE

_tree = late("dhee.memory.handoffs.tree")
_handoff = late("dhee.memory.handoffs.handoff")
_context = late("dhee.memory.handoffs.context")
_TOP = "/projects/{project}/handoff"


class HandoffAttributes(Attributes):
    scene: str | None = None  # the uid of the scene that it tells of, a space, and a hash of the text that does so


FEATURE = Feature(
    order=60,
    kinds=[
        Kind(
            places.HANDOFF,
            plural="handoffs",
            must_be_text=True,
            may_be_empty=False,
            save=_tree.save,
            passages=_handoff.passages,
            is_of_a_time=True,
            tag="handoff",
            is_dated=True,
            withheld=_context.withheld,
            shows_use=False,
            own_words=_handoff.own_words,
        )
    ],
    areas=[
        Area(
            _TOP,
            routes=[Dir(_TOP), Dir(_TOP + "/{branch}", exists=_tree.is_branch)],
            admits=_tree.admits,
            is_gated=False,
            markdown_depth=2,
        ),
        computed(
            Dir(_TOP + "/{branch}/recent", entries=_tree.recent_names, live=True),
            Link(_TOP + "/{branch}/recent/{name}", _tree.recent_link),
        ),
        computed(Link("/handoff", _tree.link), in_snapshots=True),
        computed(
            Dir(places.OUTSIDE, entries=_tree.outside_names, live=True),
            Link(places.OUTSIDE + "/recent", _tree.outside_recent),
            File(places.OUTSIDE + "/{name}", _tree.outside_file, mode=FILE),
        ),
    ],
    verbs=[late("dhee.memory.handoffs.verbs").checkpoint],
    context=[_context.at_start],
)
