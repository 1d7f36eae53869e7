"""One learner's seat in each of many games, with the opponents played inside."""

import os
import warnings
from collections.abc import Sequence
from importlib.metadata import entry_points
from typing import NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from kyuuri_env.core.asking import choose
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.errors import InputError, is_list, listed, shown, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.options import Options
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.random_policy import RandomPolicy
from kyuuri_env.core.step import Step
from kyuuri_env.core.types import Bools, Floats, Ints, Mask, OptionValues, ResetOptions, View

Opponent: TypeAlias = Policy | str | os.PathLike[str]
Opponents: TypeAlias = Opponent | Sequence[Opponent] | None

LEARNER = -1
_MOST_OPPONENTS = 1000
_MOST_REDEALS = 1000


class Outcome(NamedTuple):
    """Of one step in each game. The last two have rows only for the games that ended."""

    rewards: Floats
    terminated: Bools
    truncated: Bools
    final_observations: Floats
    win_shares: Floats


class SingleSeats:
    """The learner's seat and each opponent are drawn anew for every game.

    `observations` and `masks` always show the learner's next decision. A game that ends restarts at
    once, and one that ends before the learner's first move is passed over.
    """

    def __init__(
        self,
        game: Game,
        num_envs: int,
        opponents: Opponents,
        on_illegal: str,
        options: OptionValues,
    ) -> None:
        self.game, self._given = game, dict(options)
        self.batch = Batch(
            game, num_envs, game.options.parse_variants(options), on_illegal=on_illegal
        )
        self.pool = _resolve(opponents, game)
        count = self.batch.num_envs
        self.seats: Ints = np.zeros(count, np.int64)
        self.observations: Floats = np.zeros((count, game.observation.size), np.float32)
        self.masks: Mask = np.zeros((count, len(game.actions)), np.int8)
        self._rows = np.arange(count)
        self._who: Ints = np.full((count, self.batch.max_players), LEARNER)
        self._owed = np.zeros(count, np.float32)  # Paid since the learner's last decision.
        self._rng = np.random.default_rng()
        self._warns = on_illegal == "forfeit"
        self.set_pool(self.pool)

    def set_pool(self, pool: Sequence[Policy]) -> None:
        """Puts other policies in the places of the pool."""
        self.pool = list(pool)
        self.batch.automate(self.pool, self._who)

    def reset(self, seed: ArrayLike | None = None, fixed: ResetOptions | None = None) -> None:
        """`fixed` holds the game's reset options, and may also fix the learner's `seat`."""
        fixed = {} if fixed is None else fixed
        seat = None
        # Tried on a spare batch, so that a refusal changes nothing.
        for options in self.batch.variants if fixed else ():
            spare = Batch(self.game, 1, [options])
            spare.reset()
            spare.redeal([0], fixed=fixed)
            if "seat" in fixed:
                seat = whole("seat", fixed["seat"], 0, options.num_players - 1)
        self.batch.reset(seed)
        if seed is not None:
            self._rng = np.random.default_rng(self.batch.seeds[0])
        self._seat(self._rows, seat, fixed)
        self._reach_learner(self._rows, self.batch.current(), None)

    def step(self, actions: ArrayLike, rows: Ints | None = None) -> Outcome:
        rows = self._rows if rows is None else rows
        step = self.batch.step(actions, games=None if rows is self._rows else rows)
        if self._warns and not self.masks[rows, np.asarray(actions)].all():
            self._warns = False
            warnings.warn(
                "An illegal action forfeited a game. Choose among action_masks(), or pass"
                " on_illegal='raise'. This warning is given once.",
                stacklevel=3,
            )
        count = self.batch.num_envs
        ends = Outcome(
            np.zeros(count, np.float32),
            np.zeros(count, bool),
            np.zeros(count, bool),
            np.empty_like(self.observations),
            np.zeros(count, np.float32),
        )
        self._reach_learner(rows, step, ends)
        done = ends.terminated | ends.truncated
        going_on = rows[~done[rows]]
        ends.rewards[going_on], self._owed[going_on] = self._owed[going_on], 0
        return ends._replace(
            final_observations=ends.final_observations[done], win_shares=ends.win_shares[done]
        )

    def view(self, row: int) -> View:
        return self.batch.view(row, int(self.seats[row]))

    def _reach_learner(self, rows: Ints, step: Step, ends: Outcome | None) -> None:
        """Plays the opponents on from `step`, until it is the learner's turn in all of `rows`."""
        redeals = 0
        while len(rows):
            self._owed[rows] += step.rewards[np.arange(len(rows)), self.seats[rows]]
            if step.done.any():
                if ends:
                    self._note_ends(rows, step, ends)
                self._seat(rows[step.done])
                step.set_rows(step.done, self.batch.current(rows[step.done]))
                redeals += 1
            if redeals > _MOST_REDEALS:
                raise InputError("with these options, games end before the learner can move")
            who = self._who[rows, step.seat]
            self.observations[rows], self.masks[rows] = step.observation, step.action_mask
            if not (waiting := who != LEARNER).any():
                return
            rows, step = rows[waiting], step.rows(waiting)
            actions = choose(self.pool, who[waiting], self.batch, rows, step, self._rng)
            step = self.batch.step(actions, step, rows)

    def _note_ends(self, rows: Ints, step: Step, ends: Outcome) -> None:
        places = np.flatnonzero(step.done & ~(ends.terminated | ends.truncated)[rows])
        ended, seats = rows[places], self.seats[rows[places]]
        ends.rewards[ended], ends.win_shares[ended] = self._owed[ended], step.shares[places, seats]
        ends.terminated[ended], ends.truncated[ended] = (
            step.terminated[places],
            step.truncated[places],
        )
        ends.final_observations[ended] = self.batch.final_observations(ended, seats)

    def _seat(self, rows: Ints, seat: int | None = None, fixed: ResetOptions | None = None) -> None:
        players = self.batch.num_players[rows]
        self.seats[rows] = self._rng.integers(players) if seat is None else seat
        self._who[rows] = self._rng.integers(len(self.pool), size=self._who[rows].shape)
        self._who[rows, self.seats[rows]] = LEARNER
        self._owed[rows] = 0
        variants = [
            seated_options(self.game, self._given, self.pool, who)
            for who in (self._who[rows] if self.game.options.BY_SEAT else ())
        ]
        if variants or fixed:
            self.batch.redeal(rows, variants, fixed)


def seated_options(game: Game, given: OptionValues, pool: Sequence[Policy], who: Ints) -> Options:
    """The options with which each seat gets its own body. In `given`, the learner's comes first."""
    seat = int(who.argmin())
    others = [pool[each] for each in np.roll(who, -seat)[1:]]
    return game.options.for_lineup(given, [None, *others]).rotated(seat)


def _resolve(opponents: Opponents, game: Game) -> list[Policy]:
    if opponents is None:
        return [RandomPolicy()]
    given = (
        listed("opponents", opponents, 1, _MOST_OPPONENTS) if is_list(opponents) else [opponents]
    )
    # Names belong to kyuuri_agents, which this package must not import.
    loaders = [each.load() for each in entry_points(group="kyuuri_env.policies", name="load")]
    if loaders:
        return [loaders[0](each, game) for each in given]
    for each in given:
        if isinstance(each, str | os.PathLike) or not isinstance(each, Policy):
            raise InputError(f"{shown(each)} is no policy, and names need kyuuri to be installed")
    return cast(list[Policy], given)
