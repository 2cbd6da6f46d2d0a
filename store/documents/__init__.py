"""Documents, their revisions and links, and the change log."""
