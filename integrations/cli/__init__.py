"""The `dhee` command."""
