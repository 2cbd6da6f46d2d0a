"""The tree, as a table of routes over the store, and its FUSE adapter."""
