"""Tries every legal move on the same draws of the hidden cards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kyuuri_agents.behaviour import probabilities_in
from kyuuri_agents.critic import WinCritic
from kyuuri_agents.critic_lookup import first_fitting, shipped_champion
from kyuuri_agents.lookahead.beliefs import draw_hidden
from kyuuri_agents.lookahead.lines import Lines
from kyuuri_env.core.asking import as_played, with_probabilities
from kyuuri_env.core.errors import InputError, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy, name_of, needs_more_than_observations
from kyuuri_env.core.types import Bools, Doubles, Floats, Ints, View
from kyuuri_env.core.worlds import Worlds

MAX_SAMPLES = 20_000
_DRAWS_AT_ONCE = 2048
# One draw is imagined to stray this far, so that a few draws that agree claim no certainty.
_IMAGINED_DEVIATION = 0.1
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class MoveValues:
    """Of one position. Each table is `[draws, A]`, with 0 for illegal actions."""

    weights: Doubles  # of the draws
    shares: Doubles  # of the win
    # How likely the seat is to have gained or lost a dense reward at the horizon.
    gains: Doubles
    losses: Doubles

    @property
    def win_shares(self) -> Doubles:
        return self.weights @ self.shares

    def errors(self, less: int | None = None) -> Doubles:
        """The standard error of each move's win share, or of its lead over the move `less`."""
        values = self.shares if less is None else self.shares - self.shares[:, less, None]
        squares = self.weights**2
        spread = squares @ (values - self.weights @ values) ** 2
        return np.asarray(np.sqrt(spread + (_IMAGINED_DEVIATION * squares.sum()) ** 2))


def checked_samples(samples: object) -> int:
    return whole("search's samples", samples, 1, MAX_SAMPLES)


class Lookahead:
    """It is given views, and so knows nothing that their seats do not."""

    def __init__(self, policy: Policy, game: Game) -> None:
        if game.restore is None:
            raise InputError(f"search cannot play {game.id}, which a view does not rebuild")
        if needs_more_than_observations(policy):
            raise InputError(
                f"search plays on in imagined games, where {name_of(policy)} cannot have its"
                " memory, views or information states"
            )
        self.policy, self.game = with_probabilities(policy), game

    def critic(self, options: Options) -> WinCritic | None:
        return first_fitting(self.game, options, [self.policy, shipped_champion(self.game)])

    def values(
        self, views: Sequence[View], samples: int, rng: np.random.Generator
    ) -> list[MoveValues]:
        """For views of the seats to act."""
        groups: dict[str, list[int]] = {}
        for index, view in enumerate(views):
            groups.setdefault(repr(view["options"]), []).append(index)
        found: dict[int, MoveValues] = {}
        at_once = max(_DRAWS_AT_ONCE // samples, 1)
        for group in groups.values():
            options = self.game.options.parse(views[group[0]]["options"])
            for first in range(0, len(group), at_once):
                some = group[first : first + at_once]
                guesses = self.game.guesses([views[index] for index in some], options)
                guesses["dense"] = True
                values = self._values(
                    Worlds.of(self.game, guesses), self.critic(options), samples, rng
                )
                found |= zip(some, values, strict=True)
        return [found[index] for index in range(len(views))]

    def _values(
        self, guesses: Worlds, critic: WinCritic | None, samples: int, rng: np.random.Generator
    ) -> list[MoveValues]:
        draws = draw_hidden(guesses, self.policy, samples, rng)
        count, seats = len(draws.worlds), guesses.to_act[draws.positions]
        lines = self._at_horizon(draws.worlds, seats, rng)
        tables = np.zeros((3, count, len(self.game.actions)))
        lines.add_to(tables[1], seats, lines.worlds.states["earned"] > _ROUNDING)
        lines.add_to(tables[2], seats, lines.worlds.states["earned"] < -_ROUNDING)
        if critic:
            lines.add_to(tables[0], seats, critic.values(lines.worlds))
        else:
            lines = lines.played_until(lambda lines: lines.worlds.over, self._behaviour, rng)
            lines.add_to(tables[0], seats, lines.worlds.states["shares"])
        starts = np.searchsorted(draws.positions, np.arange(1, len(guesses)))
        parts = zip(np.split(draws.weights, starts), np.split(tables, starts, axis=1), strict=True)
        return [MoveValues(weights, *own) for weights, own in parts]

    def _at_horizon(self, worlds: Worlds, seats: Ints, rng: np.random.Generator) -> Lines:
        horizon, sampler = self.game.search.horizon, None if self.game.search.branches else rng
        lines = Lines.of(worlds).played_until(
            lambda lines: lines.worlds.to_act == seats[lines.draws], self._behaviour, sampler
        )
        lines = lines.after_every_move()
        if horizon is None:
            return lines
        return lines.played_until(
            lambda lines: horizon(lines.worlds.states), self._behaviour, sampler
        )

    def _behaviour(self, lines: Lines, asked: Bools) -> Floats:
        return as_played(self.policy, probabilities_in(lines.worlds, self.policy, asked))
