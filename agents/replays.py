"""Replays of matches between policies."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kyuuri_env.core.chance import game_seeds
from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy, name_of
from kyuuri_env.match import factory
from kyuuri_env.match.replay import Replay, write_replay
from kyuuri_env.match.runner import MatchRunner


def save_replays(
    folder: Path, game: Game, options: Options, lineup: Sequence[Policy], count: int, seed: int
) -> None:
    """Plays the first `count` deals of an evaluation with that seed, with `lineup` as it sits."""
    rng, names = np.random.default_rng(seed), [name_of(each) for each in lineup]
    for deal in game_seeds(seed, count):
        match = factory.new_match(game, options, int(deal))
        players = {seat: factory.new_player(game, each, rng) for seat, each in enumerate(lineup)}
        MatchRunner(match, players).play_out()
        replay = Replay.of(match, names, players, "policies")
        write_replay(folder / replay.file_name, replay)
