"""Policies for kyuuri's games, and their evaluation. Imports no torch."""

from kyuuri_agents.coach import analyze, review
from kyuuri_agents.dataset import read_replays, record
from kyuuri_agents.evaluation.comparison import Comparison, compare
from kyuuri_agents.evaluation.diagnosis import Diagnosis, diagnose
from kyuuri_agents.evaluation.exact.exploitability import NashConv, nash_conv
from kyuuri_agents.evaluation.tournament import Tournament, tournament
from kyuuri_agents.evaluation.win_share import Result, evaluate
from kyuuri_agents.loading import Mixture, load, names
from kyuuri_agents.networks.models import ModelSpec, register_model
from kyuuri_agents.networks.save_model import save_model
from kyuuri_agents.networks.state_dicts import save_mlp

__all__ = [
    "Comparison",
    "Diagnosis",
    "Mixture",
    "ModelSpec",
    "NashConv",
    "Result",
    "Tournament",
    "analyze",
    "compare",
    "diagnose",
    "evaluate",
    "load",
    "names",
    "nash_conv",
    "read_replays",
    "record",
    "register_model",
    "review",
    "save_mlp",
    "save_model",
    "tournament",
]
