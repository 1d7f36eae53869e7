"""Compiled work on masks and probabilities, the same for every game."""

from typing import Any

import numpy as np

from kyuuri_env.core.chance import below
from kyuuri_env.core.compiled import jitable, kernel, wide
from kyuuri_env.core.types import Floats, Ints, Mask

_BLOCK = 32
_TIE = 1e-5  # Scores that differ by rounding alone are equal.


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
        count += wide(np.uint8(mask[action]))
    skipped = below(key, index, count)
    # Counting without a branch is faster than stopping at a place that no CPU can predict. A long
    # mask is first counted in blocks, which the CPU sums at once.
    chosen = before = passed = 0
    for block in range((len(mask) - 1) // _BLOCK):
        part = mask[block * _BLOCK :]
        for action in range(_BLOCK):
            passed += wide(np.uint8(part[action]))
        chosen += _BLOCK * (passed <= skipped)
        before = passed if passed <= skipped else before
    for allowed in mask[chosen : chosen + _BLOCK]:
        before += allowed
        chosen += before <= skipped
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


@jitable
def mark_best(mask: Mask, scores: Floats) -> int:
    """Turns the best legal scores into 1 and all others into 0. Returns how many are best."""
    best = np.float32(-np.inf)
    for action in range(len(mask)):
        best = max(best, scores[action]) if mask[action] else best
    ties = 0
    for action in range(len(mask)):
        # Written so that a score of NaN still leaves a legal action.
        chosen = (mask[action] != 0) & (not scores[action] < best - _TIE)
        scores[action] = chosen
        ties += chosen
    return ties


@kernel
def _sample_rows(weights: Floats, points: Any, actions: Ints) -> None:
    for row in range(len(weights)):
        actions[row] = weighted_index(weights[row], points[row])


def sample(weights: Any, rng: np.random.Generator) -> Ints:
    """An index for each row, in proportion to its weights."""
    actions = np.empty(len(weights), np.int64)
    _sample_rows(np.ascontiguousarray(weights, np.float32), rng.random(len(weights)), actions)
    return actions
