"""One game in progress. Single-game adapters are thin layers over it."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from kyuuri_env.core.contract.chance import as_seed, next_seeds
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import ON_ILLEGAL, Options
from kyuuri_env.core.contract.state import NOBODY, OwnsItsArrays, finish
from kyuuri_env.core.engine.cpu.loops import Loops, loops_of
from kyuuri_env.core.engine.recall import archive_due_at, archived, recalled
from kyuuri_env.core.engine.transition import Slots, resign
from kyuuri_env.core.errors import GameNotRunning, InputError, one_of
from kyuuri_env.core.types import Event, Floats, Mask, ResetOptions, State, States, View

_FIRST = np.zeros(1, np.int64)


class Episode(OwnsItsArrays):
    """One game in progress, which stays as it is when it ends."""

    def __init__(self, game: Game, options: Options, on_illegal: str = "raise") -> None:
        self.game = game
        self.options = options
        self._loops = self._make_loops()
        self.forfeits = one_of("on_illegal", on_illegal, ON_ILLEGAL) == "forfeit"
        self.started = self._abandoned = False
        self.to_act = NOBODY
        self.rewards: Floats = np.zeros(options.num_players, np.float32)
        self._states = game.templates([options])
        self._mask: Mask = np.zeros(len(game.actions), np.int8)
        self._keep(None)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_loops"}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        super().__setstate__(saved)
        self._loops = self._make_loops()
        # Numba is slow to recognise an equal copy of a dtype.
        self._states = self._states.view(self.game.record)

    @classmethod
    def from_view(
        cls, game: Game, view: View, seed: object = None, on_illegal: str = "raise"
    ) -> Self:
        """A game that looks like `view` to its seat, with all else drawn from `seed`."""
        seed = as_seed(seed)
        try:
            episode = cls(game, game.options.parse(view["options"]), on_illegal)
            episode._states = game.guesses([view], episode.options)
            state, seat = episode._states[0], int(view["seat"])
            game.events.write(state, view["events"])
            if view["to_act"] is None:
                state.to_act, state.truncated = NOBODY, view["truncated"]
                sharing = view["winners"] or range(episode.options.num_players)
                state.shares[list(sharing)] = 1 / len(sharing)
        except (KeyError, IndexError, TypeError, ValueError, OverflowError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"not a view of {game.id}: {cause}") from error
        episode._determinize(seat, seed)
        episode._keep(archived(b"", episode._states))
        rebuilt = episode.view(seat)
        rebuilt["options"] = view["options"]  # They may leave out what is at its default.
        if differing := [key for key, value in rebuilt.items() if view.get(key, value) != value]:
            raise InputError(f"the view's {', '.join(differing)} cannot go with the rest of it")
        return episode

    @property
    def record(self) -> State:
        """The true state. No policy may be given this."""
        return self._running()[0]

    def reset(self, seed: object = None, fixed: ResetOptions | None = None) -> None:
        """Starts a game. Without a seed it is the one that follows from the last."""
        if seed is None and self.started:
            seed = next_seeds(self._states["seed"])[0]
        seeds = np.array([as_seed(seed)], np.uint64)
        # Built aside, so that a refused deal leaves the current game as it is.
        states, mask = self.game.templates([self.options]), np.zeros_like(self._mask)
        self._loops.reset(Slots(states, mask[None], states, _FIRST, states.copy()), _FIRST, seeds)
        if fixed is not None:
            self.game.fix(states[0], fixed)
            self._loops.legal_one(states, int(states[0].to_act), mask)
        self._states, self._mask = states, mask
        self._keep(b"")
        self._refresh()

    def step(self, action: object) -> None:
        """Plays for the seat to act. Afterwards `rewards` holds what this step paid."""
        self.check_running()
        number = self.checked(action, self.to_act, self._mask)
        seat, events = self._loops.play_one(self._states, number, self._mask, self.rewards)
        self.to_act = int(seat)
        if events >= self._archive_due_at:
            self._keep(archived(self._archive, self._states))

    def fix(self, fixed: ResetOptions) -> None:
        """Replaces the deal that has just been made."""
        self.game.fix(self.record, fixed)
        self._refresh()
        self._loops.legal_one(self._states, self.to_act, self._mask)

    def forfeit(self, seat: int) -> None:
        """Ends the game against `seat`, on turn or not."""
        self.check_running()
        resign(self.record, seat)
        self._refresh()

    def end_level(self) -> None:
        """Ends the game with the win shared by all, which pays nothing."""
        self.record.shares[: self.options.num_players] = 1
        finish(self.record)
        self._refresh()

    def abandon(self) -> None:
        """After an exception in the middle of a step, when nobody can say whose turn it is."""
        self.to_act, self._abandoned = NOBODY, True

    def check_running(self) -> None:
        if self.to_act == NOBODY:
            self._running()
            raise GameNotRunning("the game is over; call reset() to start another")

    def checked(self, action: object, seat: int, mask: Mask) -> int:
        """`action`, which may be a name, as a number that `step` accepts."""
        number = action if type(action) is int else self.game.action_number(action)
        if number is None or not 0 <= number < len(mask) or not (mask[number] or self.forfeits):
            raise self.game.illegal(action, mask, f"player_{seat}")
        return number

    def observe(self, seat: int) -> Floats:
        observation = np.empty(self.game.observation.size, np.float32)
        self._loops.observe_one(self._running(), seat, observation)
        return observation

    def mask(self, seat: int) -> Mask:
        return self._mask.copy() if seat == self.to_act else np.zeros(len(self._mask), np.int8)

    def mask_on_turn(self, seat: int) -> Mask:
        """What `seat` may do when asked in this round of a simultaneous game."""
        mask = np.empty_like(self._mask)
        self._loops.legal_one(self._running(), seat, mask)
        return mask

    def secrets(self, seat: int) -> Floats:
        secrets = np.empty((1, self.game.secrets.size), np.float32)
        self._loops.secrets(self._running(), _FIRST, np.array([seat], np.int64), secrets)
        return secrets.ravel()

    def state(self) -> Floats:
        return np.concatenate([self.observe(0), self.secrets(0)])

    def view(self, seat: int, mask: Mask | None = None, earlier: Sequence[Event] = ()) -> View:
        mask = self.mask(seat) if mask is None else mask
        return self.game.view(self.record, seat, self.options, mask, earlier)

    def recalled_view(self, seat: int) -> View:
        """With all of the episode's events."""
        return recalled(self.game, self.view(seat), self._states, self._archive)

    def information_state(self, seat: int) -> str:
        return self.game.form.information_state(self.recalled_view(seat))

    def resample(self, seat: int, seed: object = None) -> Self:
        self._running()
        episode = copy.deepcopy(self)
        episode._determinize(seat, as_seed(seed))
        return episode

    def _make_loops(self) -> Loops:
        return loops_of(self.game.rules)

    def _keep(self, archive: bytes | None) -> None:
        self._archive = archive if self.game.extensive_form else None
        self._archive_due_at = archive_due_at(self._archive, self.game.record)

    def _determinize(self, seat: int, seed: int) -> None:
        self._loops.determinize(self._states, seat, np.array([seed], np.uint64), self._mask[None])
        self._refresh()

    def _refresh(self) -> None:
        self.started, self._abandoned = True, False
        self.to_act = int(self._states[0].to_act)
        self.rewards[:] = 0

    def _running(self) -> States:
        if not self.started:
            raise GameNotRunning("call reset() first")
        if self._abandoned:
            raise GameNotRunning("an exception cut the last step short; call reset()")
        return self._states
