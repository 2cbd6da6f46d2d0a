"""What reaches the model: digests of heavy output, and compiled context."""
