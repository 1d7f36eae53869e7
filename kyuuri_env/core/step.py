"""What a batch returns."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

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
    """One row for each game.

    Where a game has just ended, `rewards`, `shares` and the three flags describe it, and the other
    arrays describe the game that took its place.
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
    def empty(cls, count: int, spec: StepSpec) -> Self:
        arrays: dict[str, Any]
        arrays = {name: np.empty((count, *shape), dtype) for name, (shape, dtype) in spec.items()}
        return cls(**arrays)

    def arrays(self) -> list[Any]:
        return list(vars(self).values())

    def rows(self, chosen: Any) -> Self:
        return type(self)(*(array[chosen] for array in self.arrays()))

    def set_rows(self, chosen: Any, other: Self) -> None:
        for array, values in zip(self.arrays(), other.arrays(), strict=True):
            array[chosen] = values


def check_out(out: Any, count: int, spec: StepSpec) -> None:
    """Compiled code writes into these arrays without looking, so look first."""
    if not isinstance(out, Step):
        raise InputError(f"out must be a Step that this batch returned, not {type(out).__name__}")
    for array, (name, (shape, dtype)) in zip(out.arrays(), spec.items(), strict=True):
        fits = isinstance(array, np.ndarray) and array.shape == (count, *shape)
        if not (fits and array.dtype == dtype and array.flags.carray):
            raise InputError(
                f"out.{name} must be a writable, contiguous {np.dtype(dtype)} array"
                f" of shape {(count, *shape)}"
            )
