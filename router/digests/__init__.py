"""Choosing the lines of an output that matter."""
