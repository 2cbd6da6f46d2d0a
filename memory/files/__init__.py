"""What writing, moving and removing a file mean in each part of the tree."""
