"""What is copied from GitHub, and its lists and search."""
