"""Sharing through git: linking a repository, its hooks, and the remote of `sync`."""
