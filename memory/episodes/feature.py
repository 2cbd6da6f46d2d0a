"""Episodes: /episodes, and their pruning in sleep."""

from dhee.memory.core import Area, Attributes, Feature, Kind, late, places


class EpisodeAttributes(Attributes):
    agent: str = ""
    task: str | None = None
    outcome: str | None = None


FEATURE = Feature(
    order=40,
    kinds=[
        Kind(
            places.EPISODE,
            plural="episodes",
            is_named_by_text=True,
            passages=late("dhee.memory.episodes.passages").of_episode,
            has_events=True,
            is_of_a_time=True,
            is_found_for_context=False,
        )
    ],
    areas=[
        Area(
            places.EPISODES,
            refusal="episodes can only be removed; `checkpoint` and `dhee import episodes` add them",
            is_gated=False,
        )
    ],
    sleep_stages=[("fading", late("dhee.memory.episodes.old_episodes").prune)],
)
