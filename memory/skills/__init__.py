"""The commands that a learning advises, and skills as macros."""
