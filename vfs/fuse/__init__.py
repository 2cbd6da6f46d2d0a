"""The pyfuse3 adapter. It translates; every rule is in the tree or below it."""
