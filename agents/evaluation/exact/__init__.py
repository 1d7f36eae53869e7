"""Exact values and best responses, in games that are small enough to walk."""
