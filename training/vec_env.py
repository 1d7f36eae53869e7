"""A native Stable-Baselines3 VecEnv on the batch core."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from kyuuri_env.adapters import rendering
from kyuuri_env.adapters.seats import unit_box
from kyuuri_env.adapters.single_seat import Opponents, SingleSeats
from kyuuri_env.core.chance import as_seed
from kyuuri_env.core.registry import GameOrName, get_game
from kyuuri_env.core.types import Bools, Floats


def sb3_env(
    game: GameOrName,
    num_envs: int = 64,
    opponents: Opponents = None,
    seed: int | None = None,
    *,
    on_illegal: str = "forfeit",
    render_mode: str | None = None,
    **options: object,
) -> "SeatVecEnv":
    """One seat in each of many games, as a Stable-Baselines3 `VecEnv` with action masks.

    Args:
        game: A registered name, such as `"kyuuri"`.
        num_envs: How many games run side by side.
        opponents: A policy, its name, or a list of those. For every episode, one is drawn for
            each other seat. By default they play at random.
        seed: Seeds the first `reset()`. None draws a fresh one.
        on_illegal: `"raise"` refuses a masked action, and `"forfeit"` ends the episode against it.
        render_mode: `"ansi"` for text, `"rgb_array"` for a picture, or `"human"` for a window.
        **options: The game's own, such as `num_players=5` or `reward="dense"`.
    """
    seats = SingleSeats(get_game(game), num_envs, opponents, on_illegal, options)
    env = SeatVecEnv(seats, render_mode)
    env.seed(seed)
    return env


class SeatVecEnv(VecEnv):
    """There are no inner environments, so every index answers with this object's attributes."""

    def __init__(self, seats: SingleSeats, render_mode: str | None) -> None:
        self.seats = seats
        self.render_mode = rendering.checked_mode(render_mode)
        self._next_seed: int | None = None
        self._actions: Any = None
        game = seats.game
        observations, actions = unit_box(game.observation.size), spaces.Discrete(len(game.actions))
        super().__init__(seats.batch.num_envs, observations, actions)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._next_seed = as_seed(seed)
        return [self._next_seed] * self.num_envs

    def reset(self) -> Floats:
        self.seats.reset(self._next_seed, self._options[0])
        self._next_seed = None
        self._reset_options()
        return self.seats.observations.copy()

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Bools, list[dict[str, Any]]]:
        rewards, terminated, truncated, finals, shares = self.seats.step(self._actions)
        done = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for game, final, share in zip(np.flatnonzero(done), finals, shares.tolist(), strict=True):
            infos[game] = {
                "terminal_observation": final,
                "TimeLimit.truncated": bool(truncated[game]),
                "win_share": share,
            }
        return self.seats.observations.copy(), rewards, done, infos

    def action_masks(self) -> Bools:
        self.seats.batch.check_running()
        return np.asarray(self.seats.masks != 0)

    def render(self, mode: str | None = None) -> Any:
        """Shows the first game."""
        return rendering.render(self.seats.game, self.seats.view(0), mode or self.render_mode)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"the games offer only action_masks, not {method_name!r}")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""
