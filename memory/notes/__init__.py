"""Notes: what someone asked Dhee to remember."""
