"""Gymnasium's interfaces to one seat: a single game, and many."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from kyuuri_env.adapters import rendering
from kyuuri_env.adapters.seats import unit_box
from kyuuri_env.adapters.single_seat import SingleSeats
from kyuuri_env.core.errors import GameNotRunning, InputError, as_whole, one_of
from kyuuri_env.core.types import Bools, Floats, Mask, View

Info = dict[str, Any]


class SeatEnv(gymnasium.Env[Floats, Any]):
    metadata = rendering.metadata()

    def __init__(self, seats: SingleSeats, render_mode: str | None = None) -> None:
        self._seats = seats
        self.render_mode = rendering.checked_mode(render_mode)
        self.observation_space = unit_box(seats.game.observation.size)
        self.action_space = gymnasium.spaces.Discrete(len(seats.game.actions))
        # Once a game has ended: its seat. The next game is already under way in `_seats`.
        self._ended_in: int | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        self._seats.reset(None if seed is None else [seed], options)
        super().reset(seed=as_whole(seed))
        self._ended_in = None
        return self._seats.observations[0].copy(), self._report()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Info]:
        if self._ended_in is not None:
            raise GameNotRunning("the game is over; call reset() to start another")
        mask, seat = self.action_masks(), int(self._seats.seats[0])
        if (number := as_whole(action)) is None:
            raise self._seats.game.illegal(action, mask.view(np.int8), f"player_{seat}")
        rewards, terminated, truncated, finals, shares = self._seats.step([number])
        self._ended_in = seat if len(finals) else None
        info = {**self._report(), **({"win_share": float(shares[0])} if len(finals) else {})}
        observation = finals[0] if len(finals) else self._seats.observations[0].copy()
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def action_masks(self) -> Bools:
        self._seats.batch.check_running()
        return np.asarray((self._seats.masks[0] != 0) & (self._ended_in is None))

    def view(self) -> View:
        """All that the learner's seat may know."""
        if self._ended_in is None:
            return self._seats.view(0)
        return self._seats.batch.view(0, self._ended_in, final=True)

    def render(self) -> Any:
        return rendering.render(self._seats.game, self.view(), self.render_mode)

    def close(self) -> None:
        rendering.close(self.render_mode)

    def _report(self) -> Info:
        if self.render_mode == "human":
            self.render()
        seat = int(self._seats.seats[0]) if self._ended_in is None else self._ended_in
        return {"action_mask": self.action_masks().astype(np.int8), "seat": seat}


class SeatVectorEnv(VectorEnv[Floats, Any, Any]):
    def __init__(
        self,
        seats: SingleSeats,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
    ) -> None:
        modes = [AutoresetMode.NEXT_STEP.value, AutoresetMode.SAME_STEP.value]
        mode = one_of("autoreset_mode", getattr(autoreset_mode, "value", autoreset_mode), modes)
        self._seats, self._same_step = seats, mode == AutoresetMode.SAME_STEP.value
        self.autoreset_mode = AutoresetMode(mode)
        self.metadata = {**rendering.metadata(), "autoreset_mode": self.autoreset_mode}
        self.render_mode = rendering.checked_mode(render_mode)
        self.num_envs = seats.batch.num_envs
        self.single_observation_space = unit_box(seats.game.observation.size)
        self.single_action_space = gymnasium.spaces.Discrete(len(seats.game.actions))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        # Games whose end was just shown. Their next action is ignored.
        self._ended: Bools = np.zeros(self.num_envs, bool)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Floats, Info]:
        if isinstance(options, dict) and "reset_mask" in options:
            raise InputError("games restart by themselves, so reset_mask is not supported")
        self._seats.reset(seed, options)
        super().reset(seed=as_whole(seed))
        self._ended[:] = False
        return self._seats.observations.copy(), self._infos()

    def step(self, actions: Any) -> tuple[Floats, Floats, Bools, Bools, Info]:
        if self._ended.any() and np.shape(actions) == self._ended.shape:
            games = np.flatnonzero(~self._ended)
            outcome = self._seats.step(np.asarray(actions)[games], games)
        else:
            outcome = self._seats.step(actions)
        done = outcome.terminated | outcome.truncated
        observations, shares = self._seats.observations.copy(), np.zeros(self.num_envs, np.float32)
        shares[done] = outcome.win_shares
        ends: Info = {"win_share": shares, "_win_share": done} if done.any() else {}
        if not self._same_step:
            observations[done], self._ended = outcome.final_observations, done.copy()
        elif done.any():
            finals = np.full(self.num_envs, None, object)
            for game, final in zip(np.flatnonzero(done), outcome.final_observations, strict=True):
                finals[game] = final
            ends = {
                "final_obs": finals,
                "_final_obs": done.copy(),
                "final_info": ends,
                "_final_info": done.copy(),
            }
        return (
            observations,
            outcome.rewards,
            outcome.terminated,
            outcome.truncated,
            self._infos() | ends,
        )

    def action_masks(self) -> Bools:
        """Where the next action will be ignored, every action is allowed."""
        self._seats.batch.check_running()
        masks = self._seats.masks != 0
        masks[self._ended] = True
        return np.asarray(masks)

    def render(self) -> Any:
        views = [self._seats.view(game) for game in range(self.num_envs)]
        return tuple(rendering.render(self._seats.game, view, self.render_mode) for view in views)

    def close_extras(self, **kwargs: Any) -> None:
        rendering.close(self.render_mode)

    def _infos(self) -> Info:
        masks: Mask = self.action_masks().view(np.int8)
        return {"action_mask": masks, "_action_mask": np.ones(self.num_envs, bool)}
