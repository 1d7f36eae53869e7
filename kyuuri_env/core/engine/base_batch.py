"""What a batch does in the same way on every device: its options, its seeds and its checks."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from kyuuri_env.core.contract.chance import game_seeds, next_seeds
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import ON_ILLEGAL, Options
from kyuuri_env.core.contract.policy import Policy, needs_summary
from kyuuri_env.core.contract.state import OwnsItsArrays
from kyuuri_env.core.engine.step import step_spec
from kyuuri_env.core.engine.tallies import BatchTallies
from kyuuri_env.core.errors import GameNotRunning, InputError, flag, one_of, whole
from kyuuri_env.core.memory import check_memory
from kyuuri_env.core.types import Bools, Ints, Seeds, States, View


def bytes_a_game(game: Game) -> int:
    """With its last finished episode and its row of one Step."""
    return 2 * game.record.itemsize + 4 * game.observation.size + 2 * len(game.actions)


def checked_num_envs(game: Game, num_envs: object, free_on_gpu: int | None = None) -> int:
    count = whole("num_envs", num_envs, 1, 2**31 - 1)
    check_memory(count * bytes_a_game(game), "lower num_envs", free_on_gpu)
    return count


class BaseBatch(OwnsItsArrays, ABC):
    def __init__(
        self,
        game: Game,
        num_envs: int,
        variants: Sequence[Options],
        seed: ArrayLike | None,
        on_illegal: str,
        skip_forced: bool,
    ) -> None:
        self.game, self.num_envs, self.variants = game, num_envs, list(variants)
        self.max_players = max(options.num_players for options in variants)
        self.forfeits = one_of("on_illegal", on_illegal, ON_ILLEGAL) == "forfeit"
        self.skip_forced = flag("skip_forced", skip_forced)
        self._first_seeds = game_seeds(seed, num_envs)
        self._sampler = np.random.default_rng(self._first_seeds[0])
        self._started = False
        self._all: Ints = np.arange(num_envs)
        self._spec = step_spec(game.observation.size, len(game.actions), self.max_players)
        self.tallies: BatchTallies | None = None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.num_envs:,} games of {self.game.id}>"

    @property
    def seeds(self) -> Seeds:
        """Each live episode's seed. `env.reset(seed=...)` with it deals the same cards."""
        return self._live_seeds() if self._started else self._first_seeds.copy()

    @property
    @abstractmethod
    def num_players(self) -> Ints: ...

    @abstractmethod
    def views(self, games: ArrayLike | None = None) -> list[View]: ...

    @abstractmethod
    def records(self, games: ArrayLike | None = None) -> States:
        """Copies of the true states, for the package's own use. No policy may be given these."""

    def keep_tallies(self, policies: Sequence[Policy], who: Ints, *, learner: bool = False) -> None:
        """For the seats whose policies need a summary. No step may then play more than one move.

        `who[row, seat]` is an index into `policies`, or -1 for the `learner`.
        """
        needing = np.array([*map(needs_summary, policies), learner])
        if self.tallies:
            self.tallies.who, self.tallies.needing = who, needing
        elif needing.any():
            self.tallies = BatchTallies(self.game, self.num_players, who, needing)

    @contextlib.contextmanager
    def _tallying(self, rows: Ints, done: Callable[[], Bools]) -> Iterator[None]:
        """Round a step of these rows."""
        before = self.records(rows) if self.tallies else None
        yield
        if self.tallies and before is not None:
            after, ended = self.records(rows), done()
            after[ended] = self._final_records(rows[ended])
            self.tallies.follow(rows, before, after)

    @abstractmethod
    def _final_records(self, rows: Ints) -> States: ...

    def check_running(self) -> None:
        if not self._started:
            raise GameNotRunning("call reset() first")

    @abstractmethod
    def _live_seeds(self) -> Seeds: ...

    def _seeds_of_reset(self, seed: ArrayLike | None) -> Seeds:
        if seed is None:
            return next_seeds(self.seeds) if self._started else self._first_seeds
        seeds = game_seeds(seed, self.num_envs)
        self._sampler = np.random.default_rng(seeds[0])
        return seeds

    def _key(self) -> int:
        return int(self._sampler.bit_generator.random_raw()) >> 1

    def _variant_numbers(self, variants: Sequence[Options]) -> list[int]:
        """Their places in `self.variants`, to which the new ones are added."""
        self.variants += [each for each in dict.fromkeys(variants) if each not in self.variants]
        return [self.variants.index(each) for each in variants]

    def _rows(self, games: ArrayLike | None) -> Ints:
        self.check_running()
        if games is None:
            return self._all
        rows = np.asarray(games)
        if rows.dtype == np.bool_ and rows.shape == self._all.shape:
            return np.flatnonzero(rows)
        if rows.shape == (0,):
            return self._all[:0]
        if rows.ndim == 1 and rows.dtype.kind in "iu":
            rows = np.array(rows, np.int64)
            if rows[0] >= 0 and rows[-1] < self.num_envs and (rows[1:] > rows[:-1]).all():
                return rows
        raise InputError(
            f"games must be ascending indices below {self.num_envs}, or a boolean for each game"
        )


def checked_seats(seat: ArrayLike, players: Ints) -> Ints:
    """A seat for each of some games, which have these numbers of players."""
    seats = np.asarray(seat)
    if seats.dtype.kind not in "iu" or seats.shape not in ((), players.shape):
        raise InputError(f"seat must be a whole number, or one for each of {len(players)} games")
    seats = np.full(len(players), seats, np.int64)
    if np.any((seats < 0) | (seats >= players)):
        raise InputError("seat must be at least 0 and less than that game's number of players")
    return seats


def check_finished(rows: Ints, final_players: Ints) -> None:
    """A game that has not ended has no players in its final record."""
    if len(unfinished := rows[final_players == 0]):
        raise InputError(f"game {unfinished[0]} has not ended since reset(); pass step.done")


def check_action_shape(shape: tuple[int, ...], count: int) -> None:
    if shape != (count,):
        raise InputError(f"actions must have shape ({count},), one for each game, not {shape}")
