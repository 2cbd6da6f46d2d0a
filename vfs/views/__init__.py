"""The functions behind the routes. None of them changes anything."""
