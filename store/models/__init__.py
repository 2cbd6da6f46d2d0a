"""The neural models: finding their files, converting them, and running them."""
