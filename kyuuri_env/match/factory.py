"""Says which games people are offered, and makes matches and players in a game's usual format."""

import numpy as np

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.parts import Body
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.contract.registry import all_games, get_game
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.seats.random_policy import RandomPolicy
from kyuuri_env.core.types import ResetOptions
from kyuuri_env.match.base import Match, Player
from kyuuri_env.match.format import format_of
from kyuuri_env.match.runner import MatchRunner


def offered_games() -> list[Game]:
    """Those that can be played in the window, in a terminal and online: the newest versions."""
    return [game for game in all_games() if game.is_newest]


def offered_game(name: str) -> Game:
    """As `get_game`, for one of the `offered_games`."""
    if not (game := get_game(name)).is_newest:
        raise InputError(
            f"{game.full_id} can no longer be played, since {get_game(game.name).full_id} has"
            f" superseded it; name the game as {game.name}. Replays of {game.full_id} still open,"
            " and research commands still take it"
        )
    return game


def new_match(
    game: Game, options: Options, seed: int | None = None, fixed: ResetOptions | None = None
) -> Match:
    return format_of(game).new_match(game, options, seed, fixed)


def new_player(
    game: Game, policy: Policy, rng: np.random.Generator, body: Body | None = None
) -> Player:
    return format_of(game).new_player(game, policy, rng, body)


def warm_up(game: Game, policy: Policy | None = None) -> None:
    """Compiles, or loads from the cache, all that a match needs, before any clock is running."""
    options, rng = game.options.parse(format_of(game).WARM_UP_OPTIONS), np.random.default_rng(0)
    match = new_match(game, options, seed=0)
    players = {seat: new_player(game, policy or RandomPolicy(), rng) for seat in match.seats}
    MatchRunner(match, players).play_out()
