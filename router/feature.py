"""What the router adds: /router, /context, and the verbs that compile context."""

from dhee.memory.core import Dir, Feature, File, Link, computed, late, places

_tree = late("dhee.router.tree")
_verbs = late("dhee.router.context.verbs")

FEATURE = Feature(
    order=80,
    areas=[
        computed(
            Dir("/router"),
            Dir(places.POINTERS, entries=_tree.pointer_names, live=True),
            Link(places.POINTERS + "/{pointer}", _tree.pointer_link),
            File("/router/policy.json", _tree.router_policy),
            File("/router/report.md", _tree.router_report),
        ),
        computed(Dir(places.RAW), File(places.RAW + "/{pointer}", _tree.pointer_content)),
        computed(
            Link("/context", _tree.context_link),
            Dir("/.in/{project}/context"),
            File("/.in/{project}/context/{task}", _tree.context),
        ),
    ],
    verbs=[_verbs.context, _verbs.provision],
)
