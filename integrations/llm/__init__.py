"""Hosted models. Nothing is sent to a provider, and no key of its is read, until the settings name it."""
