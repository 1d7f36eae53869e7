"""Thousands of games, stepped by one compiled call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.policy import Policy, follows_every_move
from kyuuri_env.core.engine.base_batch import (
    BaseBatch,
    check_action_shape,
    check_finished,
    checked_num_envs,
    checked_seats,
)
from kyuuri_env.core.engine.cpu.compiled_policies import CALLER, Script, script_of
from kyuuri_env.core.engine.cpu.loops import Automation, loops_of
from kyuuri_env.core.engine.cpu.sampling import first_refused, sample_legal
from kyuuri_env.core.engine.cpu.threads import MAX_THREADS, run_split
from kyuuri_env.core.engine.step import Step, StepArrays, check_out
from kyuuri_env.core.engine.transition import Slots
from kyuuri_env.core.errors import whole
from kyuuri_env.core.types import Floats, Ints, ResetOptions, Seeds, State, States, View

_NO_KEYS = np.zeros(0, np.uint64)
_MASK_WORTH_SPLITTING = 2**18  # Sampling from fewer entries is quicker than waking a thread.


class Batch(BaseBatch):
    """Every seat of many games. When an episode ends, the next one starts in the same step.

    Make one with `kyuuri_env.batch`. Wherever a method takes `games`, that is an ascending array of
    indices or a flag for each game, and the result has rows for those games only.

    Args:
        game: The game to play.
        num_envs: How many games run side by side.
        variants: Sets of options, which the games take in turn.
        seed: One number, or one for each game. None draws a fresh one.
        on_illegal: `"raise"` refuses a masked action, and `"forfeit"` ends the episode against it.
        threads: How many threads share each call. It changes no result.
        skip_forced: A step also plays the moves after it that leave no choice.
    """

    def __init__(
        self,
        game: Game,
        num_envs: int,
        variants: Sequence[Options],
        seed: ArrayLike | None = None,
        *,
        on_illegal: str = "raise",
        threads: int = 1,
        skip_forced: bool = False,
    ) -> None:
        num_envs = checked_num_envs(game, num_envs)
        super().__init__(game, num_envs, variants, seed, on_illegal, skip_forced)
        self.threads = whole("threads", threads, 1, MAX_THREADS)
        self._loops = loops_of(game.rules)
        self._slots = Slots(
            states=np.zeros(self.num_envs, game.record),
            masks=np.zeros((self.num_envs, len(game.actions)), np.int8),
            finals=np.zeros(self.num_envs, game.record),
            variants=self._all % len(variants),
            templates=game.templates(variants),
        )
        self.automate([], np.zeros((0, self.max_players), np.int64))

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_loops"}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        super().__setstate__(saved)
        self._loops = loops_of(self.game.rules)
        # Numba is slow to recognise an equal copy of a dtype.
        self._slots = Slots._make(
            np.array(each).view(self.game.record if each.dtype.names else each.dtype)
            for each in self._slots
        )
        # A script's address holds only within one process.
        self.automate(self._automated, self._who, row_keys=self._row_keys)

    @property
    def num_players(self) -> Ints:
        """The number of players in each game."""
        return self._slots.templates["players"].astype(np.int64)[self._slots.variants]

    def reset(self, seed: ArrayLike | None = None) -> Step:
        """Starts a new episode in every game.

        Args:
            seed: One number, or one for each game. None goes on from the seeds so far.
        """
        self._loops.reset(self._slots, self._all, self._seeds_of_reset(seed))
        self._slots.finals["players"] = 0
        self._started = True
        return self.current()

    def step(
        self, actions: ArrayLike, out: Step | None = None, games: ArrayLike | None = None
    ) -> Step:
        """Plays one action in each game. If any action is refused, no game changes.

        Args:
            actions: One for each game, for its seat to act.
            out: An earlier `Step` whose arrays are to be overwritten, which is quicker.
            games: Which games to step. By default, all.
        """
        rows = self._rows(games)
        checked = self._checked(actions, rows)
        if out is None:
            out = Step.empty(len(rows), self._spec)
        else:
            check_out(out, len(rows), self._spec)
        key = self._key() if len(self._who) and len(rows) else 0
        automation = Automation(self.skip_forced, self._who, self._scripts, key, self._row_keys)
        arguments = self._slots, automation, rows, checked, StepArrays(**vars(out))
        with self._tallying(rows, lambda: out.done):
            run_split(self.threads, len(rows), self._loops.step, *arguments)
        return out

    def sample(self, games: ArrayLike | None = None) -> Ints:
        """A uniformly random legal action for each game.

        Args:
            games: Which games to choose for. By default, all.
        """
        rows, masks = self._rows(games), self._slots.masks
        actions = np.empty(len(rows), np.int64)
        threads = self.threads if len(rows) * masks.shape[1] > _MASK_WORTH_SPLITTING else 1
        run_split(threads, len(rows), sample_legal, masks, self._key(), rows, actions)
        return actions

    def observe(self, seat: ArrayLike, games: ArrayLike | None = None) -> Floats:
        """What a seat sees, on turn or not.

        Args:
            seat: One number, or one for each game.
            games: Which games to look at. By default, all.
        """
        return self._vectors(self._slots.states, self._rows(games), seat)

    def state(self, games: ArrayLike | None = None) -> Floats:
        """The whole position for a critic, as `env.state()` gives it.

        Args:
            games: Which games to look at. By default, all.
        """
        return np.concatenate([self.observe(0, games), self.secrets(0, games)], axis=1)

    def views(self, games: ArrayLike | None = None) -> list[View]:
        """The view of the seat to act in each game.

        Args:
            games: Which games to look at. By default, all.
        """
        return [self.view(row, int(self._slots.states[row].to_act)) for row in self._rows(games)]

    def final_observations(self, games: ArrayLike, seat: ArrayLike | None = None) -> Floats:
        """What was seen at the end of the episode that ended last in each of these games.

        Args:
            games: Usually `step.done`.
            seat: One number, or one for each game, which gives `[games, D]`. By default the
                result is `[games, players, D]`.
        """
        rows, finals = self._finished(games), self._slots.finals
        if seat is not None:
            return self._vectors(finals, rows, seat)
        final = np.zeros((len(rows), self.max_players, self.game.observation.size), np.float32)
        for each in range(self.max_players):
            seated = each < finals["players"][rows]
            final[seated, each] = self._vectors(finals, rows[seated], each)
        return final

    # The methods below serve the package's own adapters and trainers, and may change.

    def automate(
        self, policies: Sequence[Policy], who: Ints, *, row_keys: Seeds = _NO_KEYS
    ) -> None:
        """Lets compiled policies move inside `step`.

        `who[row, seat]` is an index into `policies`, or -1, and may be changed between steps. The
        caller is still asked for policies that are not compiled, and for each episode's first move.
        `row_keys`, renewed before each step, give every game random numbers of its own for these.
        """
        # Nobody would see the positions within a run of compiled moves, nor all of their events.
        is_watched = self.tallies or any(map(follows_every_move, policies))
        scripts = [Script(CALLER) if is_watched else script_of(each) for each in policies]
        self._automated, self._who, self._row_keys = list(policies), who, row_keys
        self._scripts = np.array(scripts, np.int64).reshape(-1, len(Script._fields))

    def restart(self, rows: Ints, seeds: Seeds) -> None:
        """Starts new episodes in some games, and leaves the others as they are."""
        self._loops.reset(self._slots, rows, seeds)

    def checked(self, actions: ArrayLike, games: ArrayLike | None = None) -> Ints:
        """The actions as `step` would accept them."""
        return self._checked(actions, self._rows(games))

    def record(self, row: int) -> State:
        """One game's true state. No policy may be given this."""
        return self._slots.states[row]

    def records(self, games: ArrayLike | None = None) -> States:
        return self._slots.states[self._rows(games)]

    def redeal(
        self, games: ArrayLike, variants: Sequence[Options] = (), fixed: ResetOptions | None = None
    ) -> None:
        """Starts these episodes again from their seeds, with other options or a fixed deal."""
        rows = self._rows(games)
        self._slots.variants[rows[: len(variants)]] = self._variant_numbers(variants)
        if len(self.variants) > len(self._slots.templates):
            self._slots = self._slots._replace(templates=self.game.templates(self.variants))
        states, masks = self._slots.states, self._slots.masks
        self.restart(rows, states["seed"][rows])
        for row in rows if fixed else ():
            self.game.fix(states[row], fixed)
            self._loops.legal_one(states[row : row + 1], int(states[row].to_act), masks[row])

    def current(self, games: ArrayLike | None = None) -> Step:
        """The live games as a Step in which nothing was paid and nothing ended."""
        rows = self._rows(games)
        step = Step.zeros(len(rows), self._spec)
        step.seat[:] = self._slots.states["to_act"][rows]
        step.action_mask[:] = self._slots.masks[rows]
        self._loops.observe(self._slots.states, rows, step.seat, step.observation)
        return step

    def secrets(self, seat: ArrayLike | None = None, games: ArrayLike | None = None) -> Floats:
        """What `seat` cannot see, by default the one to act. For training, never for a policy."""
        rows = self._rows(games)
        if seat is not None:
            return self._vectors(self._slots.states, rows, seat, secret=True)
        secrets = np.empty((len(rows), self.game.secrets.size), np.float32)
        self._loops.secrets(self._slots.states, rows, rows[:0], secrets)
        return secrets

    def final_figures(self, games: ArrayLike) -> Floats:
        """[games, players, figure, 2]: the total and the count behind each figure."""
        rows, figures = self._finished(games), self.game.figures
        sums = np.ones((len(rows), self.max_players, len(figures), 2), np.float32)
        for index, figure in enumerate(figures):
            for part, name in enumerate((figure.total, figure.per)):
                if name:
                    sums[:, :, index, part] = self._slots.finals[name][rows, : self.max_players]
        return sums

    def view(self, row: int, seat: int, *, final: bool = False) -> View:
        """A seat's view of one game's live episode, or of the one that ended last."""
        [row] = self._finished([row]) if final else self._rows([row])
        state = (self._slots.finals if final else self._slots.states)[row]
        seat = whole("seat", seat, 0, state.players - 1)
        mask = self._slots.masks[row] * (seat == state.to_act)
        return self.game.view(state, seat, self.variants[state.variant], mask)

    def _final_records(self, rows: Ints) -> States:
        return self._slots.finals[rows]

    def _live_seeds(self) -> Seeds:
        return self._slots.states["seed"].copy()

    def _vectors(
        self, states: States, rows: Ints, seat: ArrayLike, *, secret: bool = False
    ) -> Floats:
        seats = checked_seats(seat, states["players"][rows])
        layout = self.game.secrets if secret else self.game.observation
        write = self._loops.secrets if secret else self._loops.observe
        vectors = np.empty((len(rows), layout.size), np.float32)
        write(states, rows, seats, vectors)
        return vectors

    def _finished(self, games: ArrayLike) -> Ints:
        rows = self._rows(games)
        check_finished(rows, self._slots.finals["players"][rows])
        return rows

    def _checked(self, actions: Any, rows: Ints) -> Ints:
        try:
            given = np.asarray(actions)
        except ValueError:
            given = np.empty(len(actions), object)
            given[:] = actions
        check_action_shape(given.shape, len(rows))
        if given.dtype.kind in "iu" or not len(rows):
            checked: Ints = np.require(given, np.int64, ["C", "W"])
            bad = first_refused(self._slots.masks, self.forfeits, rows, checked)
            if bad < 0:
                return checked
        else:
            bad = _first_unwhole(given.tolist())
        row = rows[bad]
        actor = f"game {row}, player_{self._slots.states[row].to_act}"
        raise self.game.illegal(given[bad], self._slots.masks[row], actor)


def _first_unwhole(given: list[object]) -> int:
    """The item to blame for an array not being of integers."""
    for index, item in enumerate(given):
        if not isinstance(item, int | float) or item % 1 or abs(item) >= 2**63:
            return index
    return 0
