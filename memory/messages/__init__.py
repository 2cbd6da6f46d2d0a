"""Broadcasts and tasks between the agents of one project."""
