"""The past of a document: where it came from, going back, and erasing."""
