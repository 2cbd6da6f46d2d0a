"""Artifacts: files of the host, ingested whole and served a line at a time."""
