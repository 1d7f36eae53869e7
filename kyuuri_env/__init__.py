"""Card games as reinforcement-learning environments. Imports neither torch nor pygame."""

from kyuuri_env import authoring
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.contract.registry import registered
from kyuuri_env.core.contract.view_text import action_names, text
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.step import Step
from kyuuri_env.core.errors import GameNotRunning, IllegalAction
from kyuuri_env.environments import batch, env, from_view, gym_env, parallel_env, vector_env
from kyuuri_env.games import GAMES
from kyuuri_env.registration import add_known_ids, register, share_with_workers

__all__ = [
    "GAMES",
    "Batch",
    "GameNotRunning",
    "IllegalAction",
    "Policy",
    "Step",
    "action_names",
    "authoring",
    "batch",
    "env",
    "from_view",
    "gym_env",
    "parallel_env",
    "register",
    "registered",
    "text",
    "vector_env",
]

add_known_ids()
share_with_workers()
