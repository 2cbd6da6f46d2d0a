"""Handoffs: where the work on a branch stands."""
