"""The commands for a team's repository."""
