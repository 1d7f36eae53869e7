"""Thousands of games, stepped by one compiled call."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kyuuri_env.core.chance import game_seeds, next_seeds
from kyuuri_env.core.errors import GameNotRunning, InputError, flag, one_of, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.native import Script, script_of
from kyuuri_env.core.options import ON_ILLEGAL, Options
from kyuuri_env.core.sampling import first_refused, sample_legal
from kyuuri_env.core.step import Step, check_out, step_spec
from kyuuri_env.core.threads import MAX_THREADS, run_split
from kyuuri_env.core.types import Floats, Ints, Seeds, State, States, View

MAX_BYTES = 8 * 2**30
_MASK_WORTH_SPLITTING = 2**18  # Sampling from fewer entries is quicker than waking a thread.


def max_games(game: Game) -> int:
    """As many as fit in MAX_BYTES, with their last finished game and one Step."""
    return MAX_BYTES // (
        2 * game.record.itemsize + 4 * game.observation.size + 2 * len(game.actions)
    )


class Batch:
    """Every seat of `num_envs` games. A game that ends restarts in the same step.

    Game `i` is played with `variants[i % len(variants)]`. Wherever a method takes `games`, that is
    an ascending array of indices, and the result has rows for those games only.
    """

    def __init__(
        self,
        game: Game,
        num_envs: int,
        variants: Sequence[Options],
        seed: Any = None,
        *,
        on_illegal: str = "raise",
        threads: int = 1,
        skip_forced: bool = False,
    ) -> None:
        self.game = game
        self.num_envs = whole("num_envs", num_envs, 1, max_games(game))
        self.threads = whole("threads", threads, 1, MAX_THREADS)
        self.max_players = max(options.num_players for options in variants)
        self.variants = list(variants)
        self._forfeits = one_of("on_illegal", on_illegal, ON_ILLEGAL) == "forfeit"
        self._skip_forced = flag("skip_forced", skip_forced)
        self._first_seeds = game_seeds(seed, self.num_envs)
        self._sampler = np.random.default_rng(self._first_seeds[0])
        self._started = False
        self._all: Ints = np.arange(self.num_envs)
        self._variant_of: Ints = self._all % len(variants)
        self._templates = game.templates(variants)
        self._states: States = np.zeros(self.num_envs, game.record)
        self._finals: States = np.zeros(self.num_envs, game.record)
        self._masks = np.zeros((self.num_envs, len(game.actions)), np.int8)
        self._spec = step_spec(game.observation.size, len(game.actions), self.max_players)
        self.automate([], np.zeros((0, self.max_players), np.int64))

    def __setstate__(self, saved: dict[str, Any]) -> None:
        self.__dict__.update(saved)
        # Numba is slow to recognise an equal copy of a dtype.
        for name in ("_templates", "_states", "_finals"):
            setattr(self, name, saved[name].view(self.game.record))
        self.automate(
            self._automated, self._who, until_paid=self._until_paid
        )  # Addresses hold only within one process.

    @property
    def seeds(self) -> Seeds:
        """Each live game's seed. `env.reset(seed=...)` with it deals the same game."""
        return self._states["seed"].copy() if self._started else self._first_seeds.copy()

    @property
    def num_players(self) -> Ints:
        return self._templates["players"].astype(np.int64)[self._variant_of]

    def reset(self, seed: Any = None) -> Step:
        """Starts every game anew, from one seed, a seed for each, or the ones that come next."""
        if seed is None:
            seeds = next_seeds(self.seeds) if self._started else self._first_seeds
        else:
            seeds = game_seeds(seed, self.num_envs)
            self._sampler = np.random.default_rng(seeds[0])
        self._begin(self._all, seeds)
        self._finals["players"] = 0
        self._started = True
        return self.current()

    def step(self, actions: Any, out: Step | None = None, games: Any = None) -> Step:
        """Plays one action in each game. If any action is refused, no game changes."""
        rows = self._rows(games)
        checked = self._checked(actions, rows)
        if out is None:
            out = Step.empty(len(rows), self._spec)
        else:
            check_out(out, len(rows), self._spec)
        shared = (self._states, self._finals, self._templates, self._variant_of, self._masks)
        by_row = (rows, checked, *out.arrays())
        unasked = (
            self._skip_forced,
            self._who,
            self._scripts,
            self._until_paid,
            self._key() if len(self._who) and len(rows) else 0,
        )
        run_split(self.threads, self.game.driver.advance, (*shared, *unasked), by_row)
        return out

    def automate(self, policies: Sequence[Any], who: Ints, *, until_paid: bool = False) -> None:
        """Lets compiled policies move inside `step`. For the package's own adapters and trainers.

        `who[game, seat]` is an index into `policies`, or -1, and may be changed between steps. The
        caller is still asked for policies that are not compiled, and for each game's first move.
        With `until_paid`, a step also ends at the first reward.
        """
        scripts = [script_of(each) for each in policies]
        self._automated, self._who, self._until_paid = list(policies), who, until_paid
        self._scripts = np.array(scripts, np.int64).reshape(-1, len(Script._fields))

    def imagine(self, position: State, seat: int, seeds: Seeds, rng: np.random.Generator) -> None:
        """Makes the first games copies of `position`, each resampled for `seat` from its seed."""
        self._started, self._sampler = True, rng
        self._states[: len(seeds)] = position
        self.game.driver.resample(self._states[: len(seeds)], seat, seeds, self._masks)

    def redeal(
        self, games: Any, tables: Sequence[Options] | None = None, fixed: Any = None
    ) -> None:
        """Starts these games again from their seeds, with other options or a fixed deal."""
        rows = self._rows(games)
        for row, options in zip(rows, tables or (), strict=False):
            if options not in self.variants:
                self.variants.append(options)
                self._templates = self.game.templates(self.variants)
            self._variant_of[row] = self.variants.index(options)
        self._begin(rows, self._states["seed"][rows])
        for row in rows if fixed else ():
            self.game.fix(self._states[row : row + 1], self._masks[row], fixed)

    def sample(self, games: Any = None) -> Ints:
        """A uniformly random legal action for each game."""
        rows = self._rows(games)
        actions = np.empty(len(rows), np.int64)
        threads = self.threads if len(rows) * self._masks.shape[1] > _MASK_WORTH_SPLITTING else 1
        run_split(threads, sample_legal, (self._masks, self._key()), (rows, actions))
        return actions

    def current(self, games: Any = None) -> Step:
        """The live games as a Step in which nothing was paid and nothing ended."""
        rows = self._rows(games)
        step = Step.empty(len(rows), self._spec)
        for array in step.arrays():
            array[:] = 0
        step.seat[:] = self._states["to_act"][rows]
        step.action_mask[:] = self._masks[rows]
        self.game.driver.observe(self._states, rows, step.seat, step.observation)
        return step

    def observe(self, seat: Any, games: Any = None) -> Floats:
        """What `seat` (one number, or one for each game) sees, on turn or not."""
        return self._vectors(self._states, self._rows(games), seat)

    def secrets(self, seat: Any, games: Any = None) -> Floats:
        """What `seat` cannot see. For a critic, never for a policy."""
        return self._vectors(self._states, self._rows(games), seat, secret=True)

    def state(self, games: Any = None) -> Floats:
        """The whole position, as `env.state()` gives it."""
        return np.concatenate([self.observe(0, games), self.secrets(0, games)], axis=1)

    def final_observations(self, games: Any, seat: Any = None) -> Floats:
        """What was seen at the end of the game that last finished in each of these places.

        [games, players, D], or with `seat` (one number, or one for each game) [games, D].
        """
        rows = self._finished(games)
        if seat is not None:
            return self._vectors(self._finals, rows, seat)
        final = np.zeros((len(rows), self.max_players, self.game.observation.size), np.float32)
        for each in range(self.max_players):
            seated = each < self._finals["players"][rows]
            final[seated, each] = self._vectors(self._finals, rows[seated], each)
        return final

    def final_figures(self, games: Any) -> Floats:
        """[games, players, figure, 2]: the total and the count behind each figure."""
        rows, figures = self._finished(games), self.game.figures
        sums = np.ones((len(rows), self.max_players, len(figures), 2), np.float32)
        for index, figure in enumerate(figures):
            for part, name in enumerate((figure.total, figure.per)):
                if name:
                    sums[:, :, index, part] = self._finals[name][rows, : self.max_players]
        return sums

    def views(self, games: Any = None) -> list[View]:
        """The view of the seat to act in each game."""
        return [self.view(row, int(self._states[row].to_act)) for row in self._rows(games)]

    def view(self, game: int, seat: int, *, final: bool = False) -> View:
        """A seat's view of a live game, or of the one that last finished in its place."""
        [row] = self._finished([game]) if final else self._rows([game])
        state = (self._finals if final else self._states)[row]
        seat = whole("seat", seat, 0, state.players - 1)
        mask = self._masks[row] * (seat == state.to_act)
        return self.game.view(state, seat, self.variants[state.variant], mask)

    def check_running(self) -> None:
        if not self._started:
            raise GameNotRunning("call reset() first")

    def _key(self) -> int:
        return int(self._sampler.bit_generator.random_raw()) >> 1

    def _begin(self, rows: Ints, seeds: Seeds) -> None:
        begin = self.game.driver.begin
        begin(self._states, rows, self._templates, self._variant_of, seeds, self._masks)

    def _vectors(self, states: States, rows: Ints, seat: Any, *, secret: bool = False) -> Floats:
        seats = np.asarray(seat)
        if seats.dtype.kind not in "iu" or seats.shape not in ((), rows.shape):
            raise InputError(f"seat must be a whole number, or one for each of {len(rows)} games")
        seats = np.full(len(rows), seats, np.int64)
        if np.any((seats < 0) | (seats >= states["players"][rows])):
            raise InputError("seat must be at least 0 and less than that game's number of players")
        layout = self.game.secrets if secret else self.game.observation
        write = self.game.driver.secrets if secret else self.game.driver.observe
        vectors = np.empty((len(rows), layout.size), np.float32)
        write(states, rows, seats, vectors)
        return vectors

    def _rows(self, games: Any) -> Ints:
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

    def _finished(self, games: Any) -> Ints:
        rows = self._rows(games)
        unfinished = rows[self._finals["players"][rows] == 0]
        if len(unfinished):
            raise InputError(f"game {unfinished[0]} has not ended since reset(); pass step.done")
        return rows

    def _checked(self, actions: Any, rows: Ints) -> Ints:
        try:
            given = np.asarray(actions)
        except ValueError:
            given = np.empty(len(actions), object)
            given[:] = actions
        if given.shape != rows.shape:
            raise InputError(
                f"actions must have shape {rows.shape}, one for each game, not {given.shape}"
            )
        if given.dtype.kind in "iu" or not len(rows):
            checked: Ints = np.require(given, np.int64, ["C", "W"])
            bad = first_refused(self._masks, self._forfeits, rows, checked)
            if bad < 0:
                return checked
        else:
            bad = _first_unwhole(given)
        seat = self._states[rows[bad]].to_act
        raise self.game.illegal(
            given[bad], self._masks[rows[bad]], f"game {rows[bad]}, player_{seat}"
        )


def _first_unwhole(given: Any) -> int:
    """The item to blame for an array not being of integers."""
    for index, item in enumerate(given.tolist()):
        if not isinstance(item, int | float) or item % 1 or abs(item) >= 2**63:
            return index
    return 0
