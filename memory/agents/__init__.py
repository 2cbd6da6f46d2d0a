"""Agents at work: their conversations, and what they tell each other."""

HOSTS = ("claude-code", "codex", "hermes", "gemini", "cursor", "cline", "aider")
