"""The daemon, one for each data folder: it holds the mount and the warm models."""
