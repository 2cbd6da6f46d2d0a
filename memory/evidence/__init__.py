"""What speaks for a learning and against it, and what follows from that."""
