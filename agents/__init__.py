"""Policies for kyuuri's games, and their evaluation. Imports no torch."""

from kyuuri_agents.analysis import analyze, review
from kyuuri_agents.comparison import Comparison, compare
from kyuuri_agents.data.from_replays import read_replays
from kyuuri_agents.data.recording import record
from kyuuri_agents.evaluation import Result, evaluate
from kyuuri_agents.exact.exploitability import NashConv, nash_conv
from kyuuri_agents.loading import load, names
from kyuuri_agents.models import ModelSpec, register_model
from kyuuri_agents.state_dicts import save_mlp
from kyuuri_agents.tournament import Tournament, tournament

__all__ = [
    "Comparison",
    "ModelSpec",
    "NashConv",
    "Result",
    "Tournament",
    "analyze",
    "compare",
    "evaluate",
    "load",
    "names",
    "nash_conv",
    "read_replays",
    "record",
    "register_model",
    "review",
    "save_mlp",
    "tournament",
]
