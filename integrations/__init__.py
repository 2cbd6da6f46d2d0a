"""The doors, and what lies outside Dhee."""
