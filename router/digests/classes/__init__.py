"""Kinds of output that have a shape of their own. Each module recognises its kinds, and scores their lines."""
