"""Gymnasium's interface to one seat of one game."""

import copy
from typing import Any, TypeVar

import gymnasium
import numpy as np

from kyuuri_env.adapters import rendering
from kyuuri_env.adapters.reset_options import warn_of_unknown
from kyuuri_env.adapters.single_seat import SingleSeats, seed_for_each
from kyuuri_env.adapters.spaces import never_empty, unit_box
from kyuuri_env.core.chance import as_seed
from kyuuri_env.core.errors import GameNotRunning, flag
from kyuuri_env.core.types import Bools, Floats, View

Info = dict[str, Any]
AnySubEnv = TypeVar("AnySubEnv", bound="SubEnv")


class SubEnv(gymnasium.Env[Floats, Any]):
    """One of the games in a `SingleSeats`. It is what a vector environment's `call` reaches."""

    def __init__(self, seats: SingleSeats, render_mode: str | None, nonempty_masks: bool) -> None:
        self._seats, self._row = seats, 0
        self._nonempty_masks = flag("nonempty_masks", nonempty_masks)
        self._renderer = rendering.Renderer(seats.game, render_mode, steps_by_round=True)
        self.render_mode, self.metadata = self._renderer.mode, self._renderer.metadata()
        self.observation_space = unit_box(seats.game.observation.size)
        self.action_space = gymnasium.spaces.Discrete(len(seats.game.actions))
        # The generator that the episodes so far have followed from.
        self._random_in_use: np.random.Generator | None = None
        self._draw_seed()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._seats.game.id}>"

    def seed_to_use(self, seed: int | None) -> int | None:
        """The seed of a reset. If none is given, a new or newly assigned `np_random` decides."""
        if seed is not None:
            gymnasium.Env.reset(self, seed=seed)
        elif self._np_random is not self._random_in_use:
            seed = self.np_random_seed  # It is -1 for a generator that was assigned.
            seed = seed if seed >= 0 else int(self.np_random.integers(2**63))
        self._random_in_use = self._np_random
        return seed

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        [seed] = seed_for_each([seed], 1)
        warn_of_unknown(self._seats.game, options, "seat")
        self._seats.check_reset_options(options)
        self._seats.reset({self._row: self.seed_to_use(seed)}, options)
        return self._seats.observations[self._row].copy(), self._report()

    def action_masks(self) -> Bools:
        """True for each action that the learner may take now."""
        self._seats.check_running()
        if not self._seats.ended[self._row]:
            return np.asarray(self._seats.masks[self._row] != 0)
        nothing = np.zeros_like(self._seats.masks[self._row])
        return (never_empty(nothing) if self._nonempty_masks else nothing).astype(bool)

    def view(self) -> View:
        """All that the learner's seat may know."""
        return self._seats.view(self._row)

    def render(self) -> Any:
        return self._renderer.render(self.view, self.render_mode)

    def render_as(self, mode: str | None) -> Any:
        return self._renderer.render(self.view, mode)

    def show(self) -> None:
        """In human mode, every reset and step is rendered."""
        if self.render_mode == "human":
            self.render()

    def close(self) -> None:
        rendering.close(self.render_mode)

    def _draw_seed(self) -> None:
        """Gymnasium would draw 128 bits, where a game's seed has 64."""
        gymnasium.Env.reset(self, seed=as_seed(None))

    def _report(self) -> Info:
        self.show()
        seat = int(self._seats.shown_seats()[self._row])
        return {"action_mask": self.action_masks().astype(np.int8), "seat": seat}


class SeatEnv(SubEnv):
    """One seat of a game, with the opponents played inside. `kyuuri_env.gym_env` makes one."""

    def step(self, action: object) -> tuple[Floats, float, bool, bool, Info]:
        seats, mask = self._seats, self.action_masks()
        if seats.ended[0]:
            raise GameNotRunning("the game is over; call reset() to start another")
        if (number := seats.game.action_number(action)) is None:
            raise seats.game.illegal(action, mask.view(np.int8), f"player_{seats.seats[0]}")
        rewards, terminated, truncated, finals, shares = seats.step([number])
        info = {**self._report(), **({"win_share": float(shares[0])} if len(finals) else {})}
        observation = finals[0] if len(finals) else seats.observations[0].copy()
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info


def sub_envs(first: AnySubEnv) -> list[AnySubEnv]:
    """One like `first` for each game. All share its spaces."""
    made = [copy.copy(first) for _ in first._seats.rows]
    for row, each in enumerate(made):
        each._row = row
        each._draw_seed()
    return made
