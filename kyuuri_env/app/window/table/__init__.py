"""A match on the screen, from its first view to its result."""
