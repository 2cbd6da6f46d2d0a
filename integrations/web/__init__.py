"""The HTTP doors: the dashboard, and the server for agents in containers."""
