"""Gymnasium's interface to one seat of one game."""

import copy
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from kyuuri_env.adapters import rendering
from kyuuri_env.adapters.reset_options import warn_of_unknown
from kyuuri_env.adapters.single_seat import SingleSeats, seed_for_each
from kyuuri_env.adapters.spaces import never_empty, unit_box
from kyuuri_env.core.errors import GameNotRunning, as_whole, flag
from kyuuri_env.core.types import Bools, Floats, View

Info = dict[str, Any]


class SubEnv:
    """One of the games in a `SingleSeats`. It is what a vector environment's `call` reaches."""

    def __init__(self, seats: SingleSeats, render_mode: str | None, nonempty_masks: bool) -> None:
        self._seats, self._row = seats, 0
        self._nonempty_masks = flag("nonempty_masks", nonempty_masks)
        self._renderer = rendering.Renderer(seats.game, render_mode, steps_by_round=True)
        self.render_mode, self.metadata = self._renderer.mode, self._renderer.metadata()
        self.observation_space: gymnasium.Space[Floats] = unit_box(seats.game.observation.size)
        self.action_space: gymnasium.Space[Any] = gymnasium.spaces.Discrete(len(seats.game.actions))
        self.spec: EnvSpec | None = None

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


class SeatEnv(SubEnv, gymnasium.Env[Floats, Any]):
    """One seat of a game, with the opponents played inside. `kyuuri_env.gym_env` makes one."""

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        seeds = seed_for_each([seed], 1)
        warn_of_unknown(self._seats.game, options, "seat")
        self._seats.reset(seeds, options)
        super().reset(seed=seeds[0])
        return self._seats.observations[0].copy(), self._report()

    def step(self, action: object) -> tuple[Floats, float, bool, bool, Info]:
        seats, mask = self._seats, self.action_masks()
        if seats.ended[0]:
            raise GameNotRunning("the game is over; call reset() to start another")
        if (number := as_whole(action)) is None:
            raise seats.game.illegal(action, mask.view(np.int8), f"player_{seats.seats[0]}")
        rewards, terminated, truncated, finals, shares = seats.step([number])
        info = {**self._report(), **({"win_share": float(shares[0])} if len(finals) else {})}
        observation = finals[0] if len(finals) else seats.observations[0].copy()
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def _report(self) -> Info:
        self.show()
        mask, seat = self.action_masks().astype(np.int8), int(self._seats.shown_seats()[0])
        return {"action_mask": mask, "seat": seat}


class SubEnvs:
    """The `SubEnv` of each game, made when it is first asked for. All share their spaces."""

    def __init__(self, seats: SingleSeats, render_mode: str | None, nonempty_masks: bool) -> None:
        self._rows = range(len(seats.rows))
        self._pattern = SubEnv(seats, render_mode, nonempty_masks)
        self._made: dict[int, SubEnv] = {}

    def __getitem__(self, index: int) -> SubEnv:
        row = self._rows[index]
        if row not in self._made:
            self._made[row] = copy.copy(self._pattern)
            self._made[row]._row = row
        return self._made[row]
