"""Hosted models. Nothing is sent to a provider, and its key is not read, until the settings name it."""
