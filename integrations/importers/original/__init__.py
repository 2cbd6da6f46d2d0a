"""The original Dhee's home folder."""
