"""Compiled work on masks and probabilities, the same for every game."""

from typing import Any

import numpy as np

from kyuuri_env.core.chance import below
from kyuuri_env.core.compiled import jitable, kernel
from kyuuri_env.core.types import Floats, Ints, Mask


@kernel
def first_refused(masks: Mask, forfeits: bool, rows: Ints, actions: Ints) -> int:
    """The index of the first action that must raise, or -1. Masked ones pass if they forfeit."""
    for index, row in enumerate(rows):
        action = actions[index]
        if action < 0 or action >= masks.shape[1] or not (forfeits or masks[row, action]):
            return index
    return -1


@jitable
def random_legal(key: Any, index: int, mask: Mask) -> int:
    count = 0
    for action in range(len(mask)):
        count += mask[action]
    skipped = below(key, index, count)
    # Counting without a branch is faster than stopping at a place that no CPU can predict.
    chosen = passed = 0
    for action in range(len(mask)):
        passed += mask[action]
        chosen += passed <= skipped
    return chosen


@kernel
def sample_legal(masks: Mask, key: Any, rows: Ints, actions: Ints) -> None:
    for index, row in enumerate(rows):
        actions[index] = random_legal(key, row, masks[row])


@jitable
def weighted_index(weights: Any, point: float) -> int:
    """The index at `point` (0 to 1) of the summed weights. Never one without weight."""
    total = 0.0
    for index in range(len(weights)):
        total += weights[index]
    left, chosen = point * total, 0
    for index in range(len(weights)):
        if weights[index] > 0:
            chosen = index
            left -= weights[index]
            if left < 0:
                break
    return chosen


@kernel
def _sample_rows(weights: Floats, points: Any, actions: Ints) -> None:
    for row in range(len(weights)):
        actions[row] = weighted_index(weights[row], points[row])


def sample(weights: Any, rng: np.random.Generator) -> Ints:
    """An index for each row, in proportion to its weights."""
    actions = np.empty(len(weights), np.int64)
    _sample_rows(np.ascontiguousarray(weights, np.float32), rng.random(len(weights)), actions)
    return actions
