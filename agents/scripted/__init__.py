"""Hand-written players. Each game's are in the module of its name, as `PLAYERS`."""

from kyuuri_agents.by_game import named_items
from kyuuri_agents.scripted.base import ScriptedPolicy
from kyuuri_env.core.game import Game


def scripted_players(game: Game) -> dict[str, ScriptedPolicy]:
    """By their full names, such as `scripted:dog`."""
    return named_items(__name__, game, "PLAYERS")
