"""Measurable habits of play, in a module for each of our games."""
