"""Bytes and indexes. All SQL lives on this floor."""
