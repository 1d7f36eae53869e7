"""Choosing from one mask or one row of weights, inside compiled code."""

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.core.contract.chance import below
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Floats, Key, Mask

_CHUNK, _WORD = 32, 8
_ONE_IN_EACH_BYTE = wide(0x0101_0101_0101_0101)
_TIE = 1e-5  # Scores that differ by rounding alone are equal.


@jitable
def only_action(mask: Mask) -> int:
    """The forced move, or NOBODY if there is a choice."""
    count = last = 0
    for action in range(len(mask)):
        count += wide(mask[action])
        last += wide(mask[action]) * action
    return last if count == 1 else NOBODY


@jitable
def random_legal(key: Key, index: int, mask: Mask) -> int:
    if _WORD < len(mask) <= 2 * _WORD:
        return _random_of_two_words(key, index, mask)
    count = 0
    for action in range(len(mask)):
        count += wide(np.uint8(mask[action]))
    skipped = below(key, index, count)
    # Counting without a branch is faster than stopping at a place that no CPU can predict. A long
    # mask is first counted in chunks, which the CPU sums at once.
    chosen = before = passed = 0
    for chunk in range((len(mask) - 1) // _CHUNK):
        part = mask[chunk * _CHUNK :]
        for action in range(_CHUNK):
            passed += wide(np.uint8(part[action]))
        chosen += _CHUNK * (passed <= skipped)
        before = passed if passed <= skipped else before
    for allowed in mask[chosen : chosen + _CHUNK]:
        before += allowed
        chosen += before <= skipped
    return chosen


@jitable
def _random_of_two_words(key: Key, index: int, mask: Mask) -> int:
    """The same choice, made eight actions at a time: a product sums each byte with those below."""
    rest = _word(mask, len(mask) - _WORD) >> 8 * (2 * _WORD - len(mask))
    first_sums = _word(mask, 0) * _ONE_IN_EACH_BYTE
    later_sums = (rest + (first_sums >> 56)) * _ONE_IN_EACH_BYTE
    limits = (below(key, index, later_sums >> 56) + 64) * _ONE_IN_EACH_BYTE
    # A byte keeps its 64 if its sum is at most the number of legal actions to skip.
    passed = (limits - first_sums >> 6 & _ONE_IN_EACH_BYTE) + (
        limits - later_sums >> 6 & _ONE_IN_EACH_BYTE
    )
    return wide(passed * _ONE_IN_EACH_BYTE >> 56)


@jitable
def _word(mask: Mask, first: int) -> int:
    """Compiled, this is a single load."""
    part, word = mask[first:], 0
    for place in range(_WORD):
        word |= wide(np.uint8(part[place])) << 8 * place
    return word


@jitable
def copy_mask(mask: Mask, out: Mask) -> None:
    if _WORD < len(mask) <= 2 * _WORD:
        for half in range(2):
            first = half * (len(mask) - _WORD)
            part, word = out[first:], _word(mask, first)
            for place in range(_WORD):
                part[place] = word >> 8 * place & 0xFF
    else:
        for action in range(len(mask)):
            out[action] = mask[action]


@jitable
def weighted_index(weights: NDArray[np.number], point: float) -> int:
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
