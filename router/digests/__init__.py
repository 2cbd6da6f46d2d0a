"""Digests: the lines of an output that matter, within a budget."""
