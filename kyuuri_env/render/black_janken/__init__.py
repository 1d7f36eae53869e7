"""Black Janken's table, and what is said at it."""
