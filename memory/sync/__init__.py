"""One person's notes, learnings, skills and handoffs, kept alike on several machines through an entry log."""
