"""Learnings: lessons and skills, their states, and the evidence for them."""
