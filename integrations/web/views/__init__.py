"""What each view of the dashboard shows, as JSON."""
