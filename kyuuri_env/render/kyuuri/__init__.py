"""Kyuuri's table, and what is said at it."""
