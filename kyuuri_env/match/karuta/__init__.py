"""Karuta in real time. Its rules and its referee are the environment's."""
