"""Hand-written players. Each game's are in the module of its name, as `PLAYERS`."""

import importlib
import importlib.util

from kyuuri_agents.scripted.base import ScriptedPolicy
from kyuuri_env.core.game import Game


def scripted_players(game: Game) -> dict[str, ScriptedPolicy]:
    """By their full names, such as `scripted:dog`."""
    module = f"{__name__}.{game.name}"
    if importlib.util.find_spec(module) is None:
        return {}
    return {player.name: player for player in importlib.import_module(module).PLAYERS}
