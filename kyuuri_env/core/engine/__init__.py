"""Runs the rules: one step, and on it one episode, a batch of games, and worlds to search."""
