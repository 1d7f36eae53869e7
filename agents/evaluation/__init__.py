"""Measures of policies: win shares, comparisons, tournaments and their reports."""
