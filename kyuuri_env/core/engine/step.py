"""What a batch returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import Bools, Floats, Ints, Mask

# The shape after the first axis, and the dtype, of each array.
StepSpec = dict[str, tuple[tuple[int, ...], type]]


def step_spec(features: int, actions: int, players: int) -> StepSpec:
    return {
        "seat": ((), np.int64),
        "observation": ((features,), np.float32),
        "action_mask": ((actions,), np.int8),
        "rewards": ((players,), np.float32),
        "shares": ((players,), np.float32),
        "terminated": ((), np.bool_),
        "truncated": ((), np.bool_),
        "done": ((), np.bool_),
    }


@dataclass(frozen=True, eq=False)
class Step:
    """What a batch returns, with one row for each of its N games.

    Where an episode has just ended, `rewards`, `shares` and the three flags describe it, and the
    other arrays describe the episode that took its place.

    Attributes:
        seat: `[N]`, the seat to act.
        observation: `[N, D]`, what that seat sees.
        action_mask: `[N, A]`, with 1 for each action that it may take.
        rewards: `[N, players]`, what this step paid each seat.
        shares: `[N, players]`, each seat's share of the win, where an episode ended.
        terminated: `[N]`, whether an episode came to its end.
        truncated: `[N]`, whether one was stopped for its length.
        done: `[N]`, whether either happened.
    """

    seat: Ints
    observation: Floats
    action_mask: Mask
    rewards: Floats
    shares: Floats
    terminated: Bools
    truncated: Bools
    done: Bools

    @classmethod
    def zeros(cls, count: int, spec: StepSpec) -> Self:
        step = cls.empty(count, spec)
        for array in step.arrays():
            array.fill(0)
        return step

    @classmethod
    def empty(cls, count: int, spec: StepSpec) -> Self:
        arrays: dict[str, Any]
        arrays = {name: np.empty((count, *shape), dtype) for name, (shape, dtype) in spec.items()}
        return cls(**arrays)

    def arrays(self) -> list[NDArray[np.generic]]:
        return list(vars(self).values())

    def rows(self, chosen: Bools | Ints) -> Self:
        return type(self)(**{name: array[chosen] for name, array in vars(self).items()})

    def set_rows(self, chosen: Bools | Ints, other: Self) -> None:
        for name, array in vars(self).items():
            array[chosen] = getattr(other, name)


# A `Step` as compiled code can take it: a named tuple with the same fields.
if TYPE_CHECKING:
    StepArrays = Step
else:
    StepArrays = NamedTuple("StepArrays", Step.__annotations__.items())


def check_out(out: object, count: int, spec: StepSpec) -> None:
    """Compiled code writes into these arrays without looking, so look first."""
    if not isinstance(out, Step):
        raise InputError(f"out must be a Step that this batch returned, not {type(out).__name__}")
    for name, (shape, dtype) in spec.items():
        array = getattr(out, name)
        fits = isinstance(array, np.ndarray) and array.shape == (count, *shape)
        if not (fits and array.dtype == dtype and array.flags.carray):
            raise InputError(
                f"out.{name} must be a writable, contiguous {np.dtype(dtype)} array"
                f" of shape {(count, *shape)}"
            )
