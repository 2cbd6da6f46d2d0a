"""Scenes: pieces of work, each across conversations, agents and days."""
