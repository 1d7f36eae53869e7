"""Replays of matches between policies."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kyuuri_env.core.contract.chance import game_seeds
from kyuuri_env.core.contract.policy import name_of
from kyuuri_env.core.errors import IllegalAction
from kyuuri_env.core.seats.lineup import Lineup
from kyuuri_env.core.types import View
from kyuuri_env.match import factory
from kyuuri_env.match.base import Player
from kyuuri_env.match.replay import Replay, write_replay
from kyuuri_env.match.runner import MatchRunner
from kyuuri_env.match.types import Move, Resign


class _Forfeiting:
    """A player who resigns where its policy picks an illegal action, which ends a game alike."""

    def __init__(self, player: Player[View]) -> None:
        self._player = player

    @property
    def wake_at(self) -> float:
        return self._player.wake_at

    def see(self, view: View, now: float) -> None:
        self._player.see(view, now)

    def rejoin(self) -> None:
        self._player.rejoin()

    def moves(self, now: float) -> Sequence[Move]:
        try:
            return self._player.moves(now)
        except IllegalAction:
            return [Resign(type="resign")]


def save_replays(
    folder: Path, lineup: Lineup, count: int, seed: int, on_illegal: str = "raise"
) -> None:
    """Plays the first `count` deals of an evaluation with that seed, with `lineup` as it sits."""
    game, policies = lineup.game, lineup.policies
    rng, names = np.random.default_rng(seed), [name_of(each) for each in policies]
    for deal in game_seeds(seed, count):
        match = factory.new_match(game, lineup.options, int(deal))
        players = {seat: factory.new_player(game, each, rng) for seat, each in enumerate(policies)}
        if on_illegal == "forfeit":
            players = {seat: _Forfeiting(player) for seat, player in players.items()}
        MatchRunner(match, players).play_out()
        replay = Replay.of(match, names, players, "policies")
        write_replay(folder / replay.file_name, replay)
