"""What agents tell one another: broadcasts and tasks under /shared. /agents lists what each has done."""

from dhee.memory.core import Area, Blank, Dir, Feature, File, Kind, Link, computed, late, places

_tree = late("dhee.memory.messages.tree")
_agents = late("dhee.memory.messages.agents")
_TOP = "/projects/{project}/shared"

FEATURE = Feature(
    order=95,
    kinds=[
        Kind(places.BROADCASTS, may_be_empty=False, save=_tree.save, is_searched=False, tag="inbox", shows_use=False),
        Kind(places.TASK, is_searched=False, tag="task", shows_use=False),
    ],
    areas=[
        Area(
            _TOP,
            routes=[
                Dir(_TOP),
                Blank(_TOP + "/broadcasts"),
                *(Dir(f"{_TOP}/tasks{state}") for state in ("", "/open", "/claimed", "/done")),
            ],
            admits=_tree.admits,
            is_gated=False,
            has_folders=False,
            on_move=_tree.on_move,
        ),
        computed(File(_TOP + "/inbox", _tree.inbox)),
        computed(Link("/shared", _tree.link), in_snapshots=True),
        computed(
            Dir("/agents", entries=_agents.names, live=True),
            Dir("/agents/{agent}", entries=_agents.kinds, exists=_agents.is_agent, live=True),
            Dir("/agents/{agent}/{kind}", entries=_agents.link_names, exists=_agents.is_kind, live=True),
            Link("/agents/{agent}/{kind}/{name}", _agents.link),
        ),
    ],
    verbs=[_tree.broadcast],
    context=[late("dhee.memory.messages.messages").for_agent],
)
