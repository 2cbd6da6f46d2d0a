"""The tree as a mounted filesystem. Only `adapter` knows pyfuse3 and trio; the rest is synchronous."""
