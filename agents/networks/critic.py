"""A critic that gives every seat's chance to win. A checkpoint may carry one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from kyuuri_agents.networks.mlp import check_weights, outputs_of
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.worlds import Worlds, in_parts
from kyuuri_env.core.errors import InputError, flag, whole
from kyuuri_env.core.types import Floats, Ints


def critic_inputs(game: Game, sees_all: bool) -> int:
    """A critic reads the head of what the seat to act sees, and then of what it cannot."""
    return game.observation.head_size + (game.secrets.head_size if sees_all else 0)


@dataclass(frozen=True, eq=False, repr=False)
class WinCritic:
    """Its outputs are a logit for each of `seats` seats, counted on from the one to act."""

    game: Game
    weights: Mapping[str, Floats]
    hidden: tuple[int, ...]
    sees_all: bool
    seats: int
    variants: Sequence[Options]  # that it learned from

    def __post_init__(self) -> None:
        inputs = critic_inputs(self.game, flag("sees_all", self.sees_all))
        seats = whole("seats", self.seats, 1, self.game.options.PLAYERS[-1])
        check_weights(self.weights, [inputs, *self.hidden, seats], self.game.id)
        for each in self.variants:
            whole("a critic's num_players", each.num_players, 1, seats)

    def fits(self, game: Game, options: Options) -> bool:
        """The reward has no bearing on who wins."""
        known = (replace(each, reward=options.reward) for each in self.variants)
        return game.id == self.game.id and options in known

    def win_chances(self, games: Batch) -> Floats:
        """`[N, players]`: each seat's expected share of the win, if all play as in training."""
        if games.game.id != self.game.id or games.max_players > self.seats:
            raise InputError(f"this critic knows {self.game.id} for up to {self.seats} players")
        return self.values(Worlds.of(games.game, games.records()))[:, : games.max_players]

    def values(self, worlds: Worlds) -> Floats:
        """`[N, seats]`. Where a game is over, these are its shares."""
        values = np.array(worlds.states["shares"][:, : self.seats])
        for rows in in_parts(~worlds.over):
            values[rows] = self._values_in_play(worlds, rows)
        return values

    def _values_in_play(self, worlds: Worlds, rows: Ints) -> Floats:
        game, seats = self.game, np.arange(self.seats)
        to_act, players = (worlds.states[name][rows, None] for name in ("to_act", "players"))
        parts = [worlds.observations(rows)[:, : game.observation.head_size]]
        if self.sees_all:
            parts.append(worlds.secrets(rows)[:, : game.secrets.head_size])
        logits = outputs_of(self.weights, np.hstack(parts))
        by_seat = np.take_along_axis(logits, (seats - to_act) % players, axis=1)
        return np.asarray(softmax(np.where(seats < players, by_seat, -np.inf), axis=1))


def first_fitting(game: Game, options: Options, policies: Iterable[object]) -> WinCritic | None:
    """Of the critics that these policies carry."""
    critics = (getattr(each, "critic", None) for each in policies)
    fitting = (each for each in critics if isinstance(each, WinCritic) and each.fits(game, options))
    return next(fitting, None)
