"""Finds a critic that knows a game and its options."""

import functools
from collections.abc import Iterable

from kyuuri_agents.checkpoint import load_checkpoint
from kyuuri_agents.critic import WinCritic
from kyuuri_agents.parts import checkpoints_of
from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.core.parts import CHAMPION


@functools.cache
def shipped_champion(game: Game) -> object:
    path = checkpoints_of(game).get(CHAMPION)
    return path and load_checkpoint(path, CHAMPION, game)


def first_fitting(game: Game, options: Options, policies: Iterable[object]) -> WinCritic | None:
    """Of the critics that these policies carry."""
    critics = (getattr(each, "critic", None) for each in policies)
    fitting = (each for each in critics if isinstance(each, WinCritic) and each.fits(game, options))
    return next(fitting, None)
