"""Wiring Dhee into the agents on this machine, and taking it out again."""
