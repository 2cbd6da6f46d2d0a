"""The verbs. Each is also `dhee VERB`."""
