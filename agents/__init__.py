"""Policies for kyuuri's games, and their evaluation. Imports no torch."""

from kyuuri_agents.evaluation import Result, evaluate
from kyuuri_agents.loading import load, names

__all__ = ["Result", "evaluate", "load", "names"]
