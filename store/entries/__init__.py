"""The entry log, which a team and `sync` keep in git. Its lines are in the format of the original Dhee."""
