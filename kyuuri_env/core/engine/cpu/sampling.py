"""Compiled loops over many masks or rows of probabilities, the same for every game."""

import numpy as np
from numpy.typing import ArrayLike

from kyuuri_env.core.engine.masks import random_legal, weighted_index
from kyuuri_env.core.jit.compiled import kernel
from kyuuri_env.core.types import Doubles, Floats, Ints, Key, Mask


@kernel
def first_refused(masks: Mask, forfeits: bool, rows: Ints, actions: Ints) -> int:
    """The index of the first action that must raise, or -1. Masked ones pass if they forfeit."""
    for index, row in enumerate(rows):
        action = actions[index]
        if action < 0 or action >= masks.shape[1] or not (forfeits or masks[row, action]):
            return index
    return -1


@kernel
def sample_legal(masks: Mask, key: Key, rows: Ints, actions: Ints, first: int, last: int) -> None:
    for index in range(first, last):
        actions[index] = random_legal(key, rows[index], masks[rows[index]])


@kernel
def _sample_rows(weights: Floats, points: Doubles, actions: Ints) -> None:
    for row in range(len(weights)):
        actions[row] = weighted_index(weights[row], points[row])


def sample(weights: ArrayLike, rng: np.random.Generator) -> Ints:
    """An index for each row, in proportion to its weights."""
    rows = np.asarray(weights)
    return sample_at(rows, rng.random(len(rows)))


def sample_at(weights: ArrayLike, points: Doubles) -> Ints:
    """The same, by a given random number from 0 to 1 for each row."""
    actions = np.empty(len(points), np.int64)
    _sample_rows(np.ascontiguousarray(weights, np.float32), points, actions)
    return actions
