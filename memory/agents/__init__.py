"""Agents at work: their conversations, and what they tell each other."""
