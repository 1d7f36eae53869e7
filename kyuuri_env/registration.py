"""Registers a game with this package, Gymnasium and PettingZoo, here and in worker processes."""

import sys

import gymnasium

from kyuuri_env.adapters import pettingzoo_import
from kyuuri_env.core.contract import registry
from kyuuri_env.core.contract.declaration import is_game_name
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.plugins import installed_plugins, send_to_workers
from kyuuri_env.core.contract.versions import note_version, stored_id


def register(game: Game) -> Game:
    """Makes a game work wherever a game is named, and returns it.

    It also gets the Gymnasium and PettingZoo id `kyuuri/NAME-vVERSION`. Running a notebook's cell
    again, or reloading a module, replaces the game that it registered before.

    Args:
        game: An `authoring.Game`. Its name and version must not be taken.

    Raises:
        ValueError: With the cause, if the game's declaration has a mistake.
    """
    registry.register(game, sys._getframe(1))
    _add_ids(game.full_id)
    return game


def add_known_ids() -> None:
    """Also for the games that plugins are named after, which are imported when first made."""
    for name in (*registry.known_games(), *(each.name for each in installed_plugins())):
        if is_game_name(name):
            _add_ids(stored_id(name))


def share_with_workers() -> None:
    send_to_workers("games", registry.outside_games, _note_inherited)


def _note_inherited() -> None:
    for each in registry.known_games():
        note_version(each)
    add_known_ids()


def _add_ids(full_id: str) -> None:
    env_id, given = f"kyuuri/{full_id}", {"game": full_id}
    if env_id in gymnasium.registry:
        return
    pettingzoo_import.register("aec", env_id, "kyuuri_env:env", kwargs=given)
    pettingzoo_import.register("parallel", env_id, "kyuuri_env:parallel_env", kwargs=given)
    # Wrappers would hide action_masks(), and the environment makes their checks itself.
    gymnasium.register(
        env_id,
        "kyuuri_env:gym_env",
        vector_entry_point="kyuuri_env:vector_env",
        order_enforce=False,
        disable_env_checker=True,
        kwargs=given,
    )
