"""A critic that gives every seat's chance to win. A checkpoint may carry one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from kyuuri_agents.perceptron import check_weights, outputs_of
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.errors import InputError, flag, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.types import Floats


def critic_inputs(game: Game, sees_all: bool) -> int:
    """A critic reads the summary of what the seat to act sees, and then of what it cannot."""
    return game.observation.summary_size + sees_all * game.secrets.summary_size


@dataclass(frozen=True, eq=False, repr=False)
class WinCritic:
    """Its outputs are a logit for each of `seats` seats, counted on from the one to act."""

    game: Game
    weights: Mapping[str, Floats]
    hidden: tuple[int, ...]
    sees_all: bool
    seats: int

    def __post_init__(self) -> None:
        inputs = critic_inputs(self.game, flag("sees_all", self.sees_all))
        seats = whole("seats", self.seats, 1, self.game.options.PLAYERS[-1])
        check_weights(self.weights, [inputs, *self.hidden, seats], self.game.id)

    def win_chances(self, games: Batch) -> Floats:
        """`[N, players]`: each seat's expected share of the win, if all play as in training."""
        if games.game.id != self.game.id or games.max_players > self.seats:
            raise InputError(f"this critic knows {self.game.id} for up to {self.seats} players")
        step, game, players = games.current(), self.game, games.num_players[:, None]
        parts = [step.observation[:, : game.observation.summary_size]]
        parts += [games.secrets_to_act()[:, : game.secrets.summary_size]] * self.sees_all
        logits, seats = outputs_of(self.weights, np.hstack(parts)), np.arange(games.max_players)
        by_seat = np.take_along_axis(logits, (seats - step.seat[:, None]) % players, axis=1)
        return np.asarray(softmax(np.where(seats < players, by_seat, -np.inf), axis=1))
