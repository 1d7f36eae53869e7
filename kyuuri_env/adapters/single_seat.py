"""One learner's seat in each of many games, with the opponents played inside."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kyuuri_env.adapters.opponents import LEARNER, Opponents, pool_of, seated_options
from kyuuri_env.core.contract.chance import MAX_SEED, as_seed, next_seeds
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.contract.state import OwnsItsArrays
from kyuuri_env.core.engine.batch import Batch
from kyuuri_env.core.engine.step import Step
from kyuuri_env.core.errors import GameNotRunning, InputError, as_whole, is_list, listed, whole
from kyuuri_env.core.seats.asking import ask
from kyuuri_env.core.seats.familiarity import warn_of_unfamiliar
from kyuuri_env.core.seats.population import Population, names_in
from kyuuri_env.core.seats.seated import SeatedPolicies
from kyuuri_env.core.types import Bools, Floats, Ints, Mask, OptionValues, ResetOptions, Seeds, View

_KEYS_AT_ONCE = 32


class RowRandom(OwnsItsArrays):
    """Each row has a generator, and a stream of keys for the policies inside a compiled step."""

    def __init__(self, count: int) -> None:
        self.generators: dict[int, np.random.Generator] = {}
        self._key_sources: dict[int, np.random.PCG64] = {}
        self._keys: Seeds = np.zeros((count, _KEYS_AT_ONCE), np.uint64)
        self._used: Ints = np.zeros(count, np.int64)

    def seed(self, row: int, seed: int) -> None:
        sequence = np.random.SeedSequence(seed)
        self.generators[row] = np.random.default_rng(sequence)
        self._key_sources[row], self._used[row] = np.random.PCG64(sequence), _KEYS_AT_ONCE

    def next_keys(self, rows: Ints) -> Seeds:
        for row in rows[self._used[rows] == _KEYS_AT_ONCE].tolist():
            self._keys[row] = self._key_sources[row].random_raw(_KEYS_AT_ONCE) >> np.uint64(1)
            self._used[row] = 0
        used = self._used[rows]
        self._used[rows] = used + 1
        return np.asarray(self._keys[rows, used])

    def generator_for(self, rows: Ints) -> np.random.Generator:
        """For a policy that is asked about these rows."""
        generators = [self.generators[row] for row in rows.tolist()]
        return _Interleaved(generators) if generators[1:] else generators[0]


class _Interleaved(np.random.Generator):
    """`random(N)`, by which our policies sample, takes each row's number from its own generator."""

    def __init__(self, generators: Sequence[np.random.Generator]) -> None:
        super().__init__(generators[0].bit_generator)
        self._generators = generators

    def random(self, size: Any = None, *more: Any, **keywords: Any) -> Any:
        if more or keywords or size != len(self._generators):
            return super().random(size, *more, **keywords)
        return np.array([each.random() for each in self._generators])


_MOST_REDEALS = 1000


class SeatStep(NamedTuple):
    """Of one step in each game. The last two have rows only for the episodes that ended."""

    rewards: Floats
    terminated: Bools
    truncated: Bools
    final_observations: Floats
    win_shares: Floats


def seed_for_each(seed: object, count: int) -> list[int | None]:
    """As Gymnasium and SB3 spread a seed: game `i` gets `seed + i`, or the list's own item."""
    if is_list(seed):
        given = listed("seed", seed, count, count)
        return [None if each is None else as_seed(each) for each in given]
    first = None if seed is None else as_seed(seed)
    return [None if first is None else (first + row) & MAX_SEED for row in range(count)]


class SingleSeats(OwnsItsArrays):
    """The learner's seat and each opponent are drawn anew for every series.

    `observations`, `masks` and `seats` always show the learner's next decision. When an episode
    ends, the next starts at once, and the row is marked as `ended` until an adapter shows the new
    one. An episode that ends before the learner's first move is passed over.
    """

    def __init__(
        self,
        game: Game,
        num_envs: int,
        opponents: Opponents,
        on_illegal: str,
        options: OptionValues,
        series: int = 1,
    ) -> None:
        self.game, self._given = game, dict(options)
        variants = game.options.parse_variants(options)
        self.batch = Batch(game, num_envs, variants, on_illegal=on_illegal)
        count = self.batch.num_envs
        self.rows: Ints = np.arange(count)
        self.seats: Ints = np.zeros(count, np.int64)
        self.observations: Floats = np.zeros((count, game.observation.size), np.float32)
        self.masks: Mask = np.zeros((count, len(game.actions)), np.int8)
        self.ended: Bools = np.zeros(count, bool)
        self.ended_seats: Ints = np.zeros(count, np.int64)
        # For each row, the names of the others in the order of play after the learner.
        self.opponents: NDArray[np.object_] = np.full(count, None, object)
        self.ended_opponents = self.opponents.copy()
        self._who: Ints = np.full((count, self.batch.max_players), LEARNER)
        self._owed = np.zeros(count, np.float32)  # Paid since the learner's last decision.
        self._random = RowRandom(count)
        self._keys: Seeds = np.zeros(count, np.uint64)
        # Rows in which it may not be the learner's turn, because an exception cut a call short.
        self._unsettled = self.rows[:0]
        self._warns = on_illegal == "forfeit"
        self._seated = SeatedPolicies(self.batch, [], series)
        self.set_pool(pool_of(opponents, game))
        for variant in variants:
            warn_of_unfamiliar(game, variant, self.pool)

    def __setstate__(self, saved: dict[str, Any]) -> None:
        super().__setstate__(saved)
        self.set_pool(self.pool)  # The batch must share this copy's arrays.

    def set_pool(self, pool: Sequence[Policy]) -> None:
        """Puts other policies in the places of the pool."""
        self.pool = self._seated.policies = list(pool)
        self.batch.keep_tallies(self.pool, self._who)
        self.batch.automate(self.pool, self._who, row_keys=self._keys)

    def check_running(self) -> None:
        self.batch.check_running()
        if len(self._unsettled):
            raise GameNotRunning(
                "an exception cut the last call short, perhaps in an opponent; call reset()"
            )

    def check_reset_options(self, fixed: ResetOptions | None) -> None:
        """Tries them on a spare batch, so that a refusal changes nothing."""
        for options in self.batch.variants if fixed not in (None, {}) else ():
            spare = Batch(self.game, 1, [options])
            spare.reset()
            self.game.fix(spare.record(0), fixed)
            if fixed and "seat" in fixed:
                whole("seat", fixed["seat"], 0, options.num_players - 1)

    def reset(self, seeds: Mapping[int, int | None], fixed: ResetOptions | None) -> None:
        """Resets the rows that `seeds` has, in ascending order. Each needs a seed the first time.

        `fixed` has passed `check_reset_options`, and may also hold the learner's `seat`.
        """
        if not self._random.generators:
            self.batch.reset()
            self._unsettled = self.rows
        rows = np.fromiter(seeds, np.int64)
        unsettled = np.isin(rows, self._unsettled)
        is_seeded = np.array([seed is not None for seed in seeds.values()], bool)
        # After an end, the next episode is already waiting.
        dealing = rows[is_seeded | unsettled | ~self.ended[rows] | bool(fixed)]
        current = self.batch.seeds
        deals = np.where(self.ended, current, next_seeds(current))
        self._unsettled = np.union1d(self._unsettled, rows)
        for row in dealing.tolist():
            if seeds[row] is not None or row not in self._random.generators:
                deals[row] = seed = as_seed(seeds[row])
                self._random.seed(row, seed)
        # A series goes on after an episode's end, unless the learner asks for another seat.
        stays = self.ended[rows] & ~is_seeded & ~unsettled & (self._seated.played[rows] > 0)
        stays &= self.seats[rows] == (fixed or {}).get("seat", self.seats[rows])
        self.ended[rows] = False
        self.batch.restart(dealing, deals[dealing])
        self._owed[dealing] = 0
        self._seat(np.setdiff1d(dealing, rows[stays]), fixed)
        if fixed and stays.any():
            self._seated.end_episodes(rows[stays])
            self.batch.redeal(rows[stays], fixed=fixed)
        self._reach_learner(dealing, self.batch.current(dealing), None)
        self._unsettled = np.setdiff1d(self._unsettled, rows)

    def step(self, actions: ArrayLike, rows: Ints | None = None) -> SeatStep:
        self.check_running()
        checked = self.batch.checked(actions, rows)
        every, rows = rows is None, self.rows if rows is None else rows
        if self._warns and not self.masks[rows, checked].all():
            warnings.warn(
                "An illegal action forfeited a game. Choose among action_masks(), or pass"
                " on_illegal='raise'. This warning is given once.",
                stacklevel=3,
            )
            self._warns = False
        count, self._unsettled = len(self.rows), self.rows
        ends = SeatStep(
            np.zeros(count, np.float32),
            np.zeros(count, bool),
            np.zeros(count, bool),
            np.empty_like(self.observations),
            np.zeros(count, np.float32),
        )
        self._keys[rows] = self._random.next_keys(rows)
        self._reach_learner(rows, self.batch.step(checked, games=None if every else rows), ends)
        done = ends.terminated | ends.truncated
        going_on = rows[~done[rows]]
        ends.rewards[going_on], self._owed[going_on] = self._owed[going_on], 0
        self.ended, self._unsettled = done, self.rows[:0]
        return ends._replace(
            final_observations=ends.final_observations[done], win_shares=ends.win_shares[done]
        )

    def close(self) -> None:
        self._seated.end_series(np.arange(self.batch.num_envs))

    def shown_seats(self) -> Ints:
        return np.where(self.ended, self.ended_seats, self.seats)

    def shown_opponents(self) -> NDArray[np.object_]:
        return np.where(self.ended, self.ended_opponents, self.opponents)

    def view(self, row: int) -> View:
        """The learner's, which is of the episode's end while that is shown."""
        self.check_running()
        if self.ended[row]:
            return self.batch.view(row, int(self.ended_seats[row]), final=True)
        return self.batch.view(row, int(self.seats[row]))

    def _reach_learner(self, rows: Ints, step: Step, ends: SeatStep | None) -> None:
        """Plays the opponents on from `step`, until it is the learner's turn in all of `rows`."""
        redeals = 0
        while len(rows):
            self._owed[rows] += step.rewards[np.arange(len(rows)), self.seats[rows]]
            over = self._seated.after_step(rows, step.done, self._who)
            if step.done.any():
                if ends:
                    self._note_ends(rows, step, ends)
                self._owed[rows[step.done]] = 0
                self._seat(over)
                step.set_rows(step.done, self.batch.current(rows[step.done]))
                redeals += 1
            if redeals > _MOST_REDEALS:
                raise InputError("with these options, games end before the learner can move")
            who = self._who[rows, step.seat]
            self.observations[rows], self.masks[rows] = step.observation, step.action_mask
            if not (waiting := who != LEARNER).any():
                return
            rows, step = rows[waiting], step.rows(waiting)
            actions = self._ask_opponents(rows, who[waiting], step)
            self._keys[rows] = self._random.next_keys(rows)
            step = self.batch.step(actions, step, rows)

    def _ask_opponents(self, rows: Ints, who: Ints, step: Step) -> Ints:
        actions = np.zeros(len(rows), np.int64)
        for index in np.unique(who):
            own = np.flatnonzero(who == index)
            seen = step.seat[own], step.observation[own], step.action_mask[own]
            positions = self._seated.positions(index, rows[own], *seen)
            rng = self._random.generator_for(rows[own])
            actions[own] = ask(self.pool[index], self.game, positions, rng)
        return actions

    def _note_ends(self, rows: Ints, step: Step, ends: SeatStep) -> None:
        places = np.flatnonzero(step.done & ~(ends.terminated | ends.truncated)[rows])
        ended, seats = rows[places], self.seats[rows[places]]
        ends.rewards[ended], ends.win_shares[ended] = self._owed[ended], step.shares[places, seats]
        ends.terminated[ended] = step.terminated[places]
        ends.truncated[ended] = step.truncated[places]
        ends.final_observations[ended] = self.batch.final_observations(ended, seats)
        self.ended_seats[ended], self.ended_opponents[ended] = seats, self.opponents[ended]

    def _seat(self, rows: Ints, fixed: ResetOptions | None = None) -> None:
        self._seated.end_series(rows)
        seat, choices = as_whole((fixed or {}).get("seat")), len(self.pool)
        self._who[rows] = 0
        for row, players in zip(rows.tolist(), self.batch.num_players[rows].tolist(), strict=True):
            generator = self._random.generators[row]
            self.seats[row] = generator.integers(players) if seat is None else seat
            if choices > 1:
                self._who[row] = generator.integers(choices, size=self._who.shape[1])
        self._who[rows, self.seats[rows]] = LEARNER
        self._name_opponents(rows)
        variants = [
            seated_options(self.game, self._given, self.pool, who)
            for who in (self._who[rows] if self.game.options.BY_SEAT else ())
        ]
        if variants or fixed:
            self.batch.redeal(rows, variants, fixed)

    def _name_opponents(self, rows: Ints) -> None:
        who = self._who[rows]
        names = np.array([name_of(each) for each in self.pool], object)[who]
        for index, policy in enumerate(self.pool):
            if isinstance(policy, Population):
                places, seats = np.nonzero(who == index)
                series = self._seated.series(index, rows[places], seats)
                names[places, seats] = names_in(policy, series)
        seats, counts = self.seats[rows].tolist(), self.batch.num_players[rows].tolist()
        for row, named, seat, count in zip(rows, names.tolist(), seats, counts, strict=True):
            self.opponents[row] = (*named[seat + 1 : count], *named[:seat])
