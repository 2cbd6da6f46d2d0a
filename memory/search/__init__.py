"""Finding what is relevant."""
