"""A native Stable-Baselines3 VecEnv on the batch core."""

import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from kyuuri_env.adapters.conventions import warn_of_unknown
from kyuuri_env.adapters.gymnasium_envs import Info, SubEnv, sub_envs
from kyuuri_env.adapters.opponents import Opponents
from kyuuri_env.adapters.single_seat import SingleSeats, seed_for_each
from kyuuri_env.core.contract.chance import as_seed
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.errors import listed, suggesting_arguments
from kyuuri_env.core.types import Bools, Floats

_EPISODES_KEPT = 1000  # in each game, so that a long run does not fill the memory


@suggesting_arguments
def sb3_env(
    game: GameOrName,
    num_envs: int = 64,
    opponents: Opponents = None,
    seed: int | None = None,
    *,
    series: int = 1,
    on_illegal: str = "forfeit",
    render_mode: str | None = None,
    nonempty_masks: bool = False,
    **options: object,
) -> "SeatVecEnv":
    """One seat in each of many games, as a Stable-Baselines3 `VecEnv` with action masks.

    Args:
        game: A registered name, such as `"kyuuri"`.
        num_envs: How many games run side by side.
        opponents: A policy, its name, or a list of those. For every series, one is drawn for
            each other seat. By default they play at random.
        series: How many episodes the same players stay in the same seats.
        seed: Seeds the first `reset()`: game `i` gets `seed + i`. None draws a fresh one.
        on_illegal: `"raise"` refuses a masked action, and `"forfeit"` ends the episode against it.
        render_mode: `"ansi"` for text, `"rgb_array"` for a picture, or `"human"` for a window.
        nonempty_masks: Accepted as by the other interfaces. Here no mask is ever empty.
        **options: The game's own, such as `num_players=5` or `reward="dense"`.
    """
    seats = SingleSeats(get_game(game), num_envs, opponents, on_illegal, options, series)
    env = SeatVecEnv(seats, render_mode, nonempty_masks)
    env.seed(seed)
    return env


class MonitoredGame(SubEnv):
    """One of the games, with the records that SB3's `Monitor` keeps."""

    def start_records(self, running: NDArray[np.float64]) -> None:
        """`running` holds the return and the length of the live episode, for every game."""
        self._running = running
        self._episodes = deque[tuple[float, int, float]](maxlen=_EPISODES_KEPT)
        self._steps = 0

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        result = super().reset(seed=seed, options=options)
        self._running[self._row] = 0
        return result

    def end_episode(self, seconds: float) -> Info:
        total, length = self._running[self._row].tolist()
        self._running[self._row] = 0
        self._steps += int(length)
        self._episodes.append((total, int(length), seconds))
        return {"r": round(total, 6), "l": int(length), "t": round(seconds, 6)}

    def get_episode_rewards(self) -> list[float]:
        return [each[0] for each in self._episodes]

    def get_episode_lengths(self) -> list[int]:
        return [each[1] for each in self._episodes]

    def get_episode_times(self) -> list[float]:
        return [each[2] for each in self._episodes]

    def get_total_steps(self) -> int:
        return self._steps + int(self._running[self._row, 1])


class SeatVecEnv(VecEnv):
    """Plays as a `DummyVecEnv` of `gym_env`s would, each under a `Monitor`."""

    def __init__(self, seats: SingleSeats, render_mode: str | None, nonempty_masks: bool) -> None:
        self.seats = seats
        self._games = sub_envs(MonitoredGame(seats, render_mode, nonempty_masks))
        first = self._games[0]
        super().__init__(len(seats.rows), first.observation_space, first.action_space)
        self.metadata = first.metadata
        self._pending_actions: ArrayLike = ()
        self._started_at = time.time()
        self._running = np.zeros((self.num_envs, 2))
        for each in self._games:
            each.start_records(self._running)

    def __repr__(self) -> str:
        return f"<SeatVecEnv of {self.num_envs:,} games of {self.seats.game.id}>"

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._seeds = seed_for_each(as_seed(seed), self.num_envs)
        return self._seeds

    def reset(self) -> Floats:
        seats, options = self.seats, listed("options", self._options, self.num_envs, self.num_envs)
        are_alike = all(repr(each) == repr(options[0]) for each in options)
        groups = [seats.rows] if are_alike else np.split(seats.rows, self.num_envs)
        for rows in groups:
            warn_of_unknown(seats.game, options[rows[0]], "seat")
            seats.check_reset_options(options[rows[0]])
        for rows in groups:
            seeds = {row: self._games[row].seed_to_use(self._seeds[row]) for row in rows.tolist()}
            seats.reset(seeds, options[rows[0]])
        self._reset_seeds()
        self._reset_options()
        self._running[:] = 0
        self.reset_infos = self._infos()
        self._games[0].show()
        return seats.observations.copy()

    def step_async(self, actions: ArrayLike) -> None:
        self._pending_actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Bools, list[Info]]:
        seats = self.seats
        rewards, _, truncated, finals, shares = seats.step(self._pending_actions)
        done, infos = seats.ended, self._infos()
        self._running[:, 0] += rewards
        self._running[:, 1] += 1
        for info, is_truncated in zip(infos, truncated.tolist(), strict=True):
            info["TimeLimit.truncated"] = is_truncated
        for row, final, share in zip(np.flatnonzero(done), finals, shares.tolist(), strict=True):
            self.reset_infos[row] = {
                "action_mask": seats.masks[row].copy(),
                "seat": int(seats.seats[row]),
                "opponents": seats.opponents[row],
            }
            infos[row] |= {
                "action_mask": self._games[row].action_masks().astype(np.int8),
                "terminal_observation": final,
                "win_share": share,
                "episode": self._games[row].end_episode(time.time() - self._started_at),
            }
        try:
            self._games[0].show()  # While an episode's end can still be seen.
        finally:
            seats.ended = np.zeros_like(done)
        return seats.observations.copy(), rewards, done, infos

    def action_masks(self) -> Bools:
        self.seats.check_running()
        return np.asarray(self.seats.masks != 0)

    def render(self, mode: str | None = None) -> Any:
        """Shows the first game, since a mosaic of many would be huge. `get_images` has them all."""
        first = self._games[0]
        return first.render_as(mode or first.render_mode)

    def get_images(self) -> Sequence[NDArray[np.uint8] | None]:
        return [each.render_as("rgb_array") for each in self._chosen(None)]

    def env_method(
        self, method_name: str, *args: object, indices: VecEnvIndices = None, **kwargs: object
    ) -> list[Any]:
        return [getattr(each, method_name)(*args, **kwargs) for each in self._chosen(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(each, attr_name) for each in self._chosen(indices)]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        for each in self._chosen(indices):
            setattr(each, attr_name, value)

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        """By this SB3 learns that `info["episode"]` holds the true, unnormalized returns."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def close(self) -> None:
        self._games[0].close()

    def _chosen(self, indices: VecEnvIndices) -> list[MonitoredGame]:
        return [self._games[index] for index in self._get_indices(indices)]

    def _infos(self) -> list[Info]:
        masks, seats = self.seats.masks.copy(), self.seats.shown_seats().tolist()
        rows = zip(masks, seats, self.seats.shown_opponents(), strict=True)
        return [
            {"action_mask": mask, "seat": seat, "opponents": named} for mask, seat, named in rows
        ]
