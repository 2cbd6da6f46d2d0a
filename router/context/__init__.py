"""The block of context that an agent is given."""
