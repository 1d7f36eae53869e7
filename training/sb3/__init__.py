"""Stable-Baselines3 on our games."""
