"""The file commands. They answer as the GNU tools do under LC_ALL=C."""
