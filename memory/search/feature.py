"""Search: /search, `recall`, and what is pinned."""

from dhee.memory.core import Dir, Feature, Link, computed, late

_tree = late("dhee.memory.search.tree")
_verbs = late("dhee.memory.search.verbs")

FEATURE = Feature(
    order=20,
    areas=[
        # The kernel caches a folder for all callers, but asks each where a link leads. So what depends on the caller
        # is reached through a link into /.in, where the project is part of the path.
        computed(Dir("/.in"), Dir("/.in/{project}", exists=_tree.is_asker)),
        computed(
            Link("/search", _tree.link),
            Dir("/.in/{project}/search"),
            Dir("/.in/{project}/search/{words}", entries=_tree.hit_names, exists=_tree.is_query, live=True),
            Link("/.in/{project}/search/{words}/{name}", _tree.hit),
        ),
    ],
    verbs=[_verbs.recall, _verbs.pin, _verbs.unpin],
    context=[late("dhee.memory.search.retention").pinned],
    sleep_stages=[("index", late("dhee.memory.search.upgrade").in_sleep)],
)
