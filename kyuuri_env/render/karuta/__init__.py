"""Karuta's field, its cards, and the lines under it."""
