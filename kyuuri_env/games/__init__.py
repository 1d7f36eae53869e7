"""The games, each a package that is imported when it is first asked for."""

import importlib

from kyuuri_env.core.errors import one_of
from kyuuri_env.core.game import Game

GAMES = ("kyuuri", "black_janken", "karuta")


def get_game(name: str) -> Game:
    game: Game = importlib.import_module(f"{__name__}.{one_of('game', name, GAMES)}").GAME
    return game
