"""Ways in for what is already on disk."""
