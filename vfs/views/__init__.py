"""The functions behind the routes. None of them changes anything but the mirror of a team's log."""
