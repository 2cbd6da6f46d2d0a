"""Sleep: the verb that runs it."""

from dhee.memory.core import Feature, late

FEATURE = Feature(order=85, verbs=[late("dhee.memory.sleep.verbs").sleep])
