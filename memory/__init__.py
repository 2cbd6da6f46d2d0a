"""What things mean: notes, learnings and their gate, skills, episodes and handoffs."""
