"""Hand-written baselines, in a module for each of our games."""
