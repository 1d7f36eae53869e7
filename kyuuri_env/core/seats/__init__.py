"""Policies in seats: asking one for its move, and a lineup with the loop that plays it out."""
