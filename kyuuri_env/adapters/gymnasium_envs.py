"""Gymnasium's interfaces to one seat: in one game, and in each of many."""

import copy
from typing import Any, TypeVar

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from kyuuri_env.adapters import rendering
from kyuuri_env.adapters.conventions import never_empty, unit_box, warn_of_unknown
from kyuuri_env.adapters.single_seat import SeatStep, SingleSeats, seed_for_each
from kyuuri_env.core.contract.chance import as_seed
from kyuuri_env.core.errors import GameNotRunning, InputError, flag, is_list, listed, one_of
from kyuuri_env.core.types import Bools, Floats, Ints, View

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
        self._seats.close()
        rendering.close(self.render_mode)

    def _draw_seed(self) -> None:
        """Gymnasium would draw 128 bits, where a game's seed has 64."""
        gymnasium.Env.reset(self, seed=as_seed(None))

    def _report(self) -> Info:
        self.show()
        seat = int(self._seats.shown_seats()[self._row])
        mask, opponents = self.action_masks().astype(np.int8), self._seats.shown_opponents()
        return {"action_mask": mask, "seat": seat, "opponents": opponents[self._row]}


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


class SeatVectorEnv(VectorEnv[Floats, Any, Any]):
    """Plays as a `SyncVectorEnv` of `gym_env`s would. `kyuuri_env.vector_env` makes one."""

    def __init__(
        self,
        seats: SingleSeats,
        autoreset_mode: AutoresetMode | str,
        render_mode: str | None,
        nonempty_masks: bool,
    ) -> None:
        given, modes = getattr(autoreset_mode, "value", autoreset_mode), AutoresetMode
        self.autoreset_mode = modes(one_of("autoreset_mode", given, [each.value for each in modes]))
        self._seats, self._nonempty_masks = seats, nonempty_masks
        self._games = sub_envs(SubEnv(seats, render_mode, nonempty_masks))
        first = self._games[0]
        self.metadata = {**first.metadata, "autoreset_mode": self.autoreset_mode}
        self.render_mode, self.num_envs = first.render_mode, len(seats.rows)
        self.single_observation_space = first.observation_space
        self.single_action_space = first.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def __repr__(self) -> str:
        return f"<SeatVectorEnv of {self.num_envs:,} games of {self._seats.game.id}>"

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Floats, Info]:
        seeds, rows = seed_for_each(seed, self.num_envs), self._seats.rows
        if isinstance(options, dict) and "reset_mask" in options:
            options = dict(options)
            rows = self._rows_to_reset(options.pop("reset_mask"))
        warn_of_unknown(self._seats.game, options, "seat")
        self._seats.check_reset_options(options)
        used = {row: self._games[row].seed_to_use(seeds[row]) for row in rows.tolist()}
        self._seats.reset(used, options)
        super().reset(seed=seeds[0])
        return self._observations(), self._infos(np.isin(self._seats.rows, rows))

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Bools, Bools, Info]:
        seats = self._seats
        outcome = self._play(actions)
        done, shares = seats.ended, np.zeros(self.num_envs, np.float32)
        shares[done] = outcome.win_shares
        ends = _with_flags({"win_share": shares}, done) if done.any() else {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and done.any():
            ends = self._final_infos(outcome, ends)
            seats.ended = np.zeros_like(done)
        flags = outcome.terminated, outcome.truncated
        infos = self._infos(np.ones(self.num_envs, bool))
        return self._observations(), outcome.rewards, *flags, infos | ends

    def action_masks(self) -> Bools:
        """True for each action that the learner may take. Where it will be ignored, all are."""
        self._seats.check_running()
        masks = self._seats.masks != 0
        masks[self._seats.ended] = True
        return np.asarray(masks)

    def render(self) -> Any:
        """A rendering of each game. The window of human mode shows only the first."""
        shown = range(self.num_envs if self.render_mode in ("ansi", "rgb_array") else 1)
        renderings = [self._games[row].render() for row in shown]
        return (*renderings, *[None] * (self.num_envs - len(shown)))

    def call(self, name: str, *args: object, **kwargs: object) -> tuple[Any, ...]:
        """Calls a method of each game, such as `view`, or reads an attribute."""
        found = (getattr(self._games[row], name) for row in range(self.num_envs))
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: object) -> None:
        """`values` is one for all games, or a list with one for each."""
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        for row, value in enumerate(listed("values", each, self.num_envs, self.num_envs)):
            setattr(self._games[row], name, value)

    def close_extras(self, **kwargs: object) -> None:
        self._games[0].close()

    def _rows_to_reset(self, mask: ArrayLike) -> Ints:
        self._seats.check_running()
        flags = np.asarray(mask)
        if flags.dtype != np.bool_ or flags.shape != (self.num_envs,):
            raise InputError(f"reset_mask must hold a boolean for each of {self.num_envs} games")
        return np.flatnonzero(flags)

    def _play(self, actions: Any) -> SeatStep:
        self._seats.check_running()
        ended = self._seats.ended
        if not ended.any():
            return self._seats.step(actions)
        if self.autoreset_mode == AutoresetMode.DISABLED:
            raise GameNotRunning(
                f"game {ended.argmax()} is over; call reset(options={{'reset_mask': ended}})"
            )
        given = actions if is_list(actions) else np.asarray(actions)
        if not is_list(given) or len(given) != self.num_envs:
            raise InputError(f"actions must have shape ({self.num_envs},), one for each game")
        rows = np.flatnonzero(~ended)
        if isinstance(given, np.ndarray) and given.dtype != object:
            return self._seats.step(given[rows], rows)
        # An ignored action may be anything, so it must not decide the type of the others.
        return self._seats.step([given[row] for row in rows.tolist()], rows)

    def _observations(self) -> Floats:
        seats, observations = self._seats, self._seats.observations.copy()
        if seats.ended.any():
            seated = seats.ended_seats[seats.ended]
            observations[seats.ended] = seats.batch.final_observations(seats.ended, seated)
        return observations

    def _infos(self, marked: Bools) -> Info:
        self._games[0].show()
        infos = {
            "action_mask": self.action_masks().view(np.int8),
            "seat": self._seats.shown_seats(),
            "opponents": self._seats.shown_opponents(),
        }
        return _with_flags(infos, marked)

    def _final_infos(self, outcome: SeatStep, ends: Info) -> Info:
        done, masks = self._seats.ended, np.zeros_like(self._seats.masks)
        observations: NDArray[np.object_] = np.full(self.num_envs, None, object)
        for row, final in zip(np.flatnonzero(done), outcome.final_observations, strict=True):
            observations[row] = final
        last = {
            "action_mask": never_empty(masks) if self._nonempty_masks else masks,
            "seat": self._seats.ended_seats * done,
            "opponents": np.where(done, self._seats.ended_opponents, None),  # type: ignore[call-overload]
        }
        final_info = _with_flags(last, done) | ends
        return _with_flags({"final_obs": observations, "final_info": final_info}, done)


def _with_flags(infos: Info, has_value: Bools) -> Info:
    """Gymnasium marks under `_key` which games have a value for `key`."""
    return infos | {f"_{key}": has_value.copy() for key in infos}
