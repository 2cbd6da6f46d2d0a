"""Skills: /skills, where a skill's folder stands once it is promoted, and the files beside its SKILL.md."""

from dhee.memory.core import Feature, Kind, late, places
from dhee.memory.learnings.feature import area_for

FEATURE = Feature(
    order=35,
    kinds=[
        Kind(
            places.SKILL_FILE,
            may_be_empty=False,
            takes_any_name=True,
            is_attachment=True,
            save=late("dhee.memory.learnings.tree").save,
            tag="skill",
            shows_use=False,
        )
    ],
    areas=[area_for("promoted", places.SKILLS)],
)
