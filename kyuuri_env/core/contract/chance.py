"""Random numbers without a state: each is a hash of a key and an index.

A deal is a function of (seed, deal number) alone, so two policies meet the same cards even after
their games have diverged, and copying a record copies its future.
"""

import secrets

import numpy as np
from numpy.typing import NDArray

from kyuuri_env.core.errors import InputError, is_list, whole
from kyuuri_env.core.jit.compiled import jitable, wide, wrapping
from kyuuri_env.core.types import Key, Seeds

MAX_SEED = 2**64 - 1

# SplitMix64's constants (Steele, Lea and Flood, 2014).
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)
_NEXT_GAME = 2**32  # Far above any stream that a game numbers.


@wrapping
def draw(key: Key, index: int) -> np.uint64:
    """64 random bits, which also serve as the key of a stream of their own.

    Args:
        key: Such as `state.seed`.
        index: Which number of that key's stream. The same key and index give the same bits.
    """
    bits = np.uint64(key) + (np.uint64(wide(index)) + np.uint64(1)) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    return bits ^ (bits >> np.uint64(31))


@jitable
def below(key: Key, index: int, limit: int) -> int:
    """A random whole number from 0 to `limit - 1`.

    Args:
        key: Such as `state.seed`.
        index: Which number of that key's stream. Give each random choice its own.
        limit: How many outcomes there are, up to 2**32.
    """
    return wide((draw(key, index) >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))


@jitable
def uniform(key: Key, index: int) -> float:
    """A random number from 0 up to 1.

    Args:
        key: Such as `state.seed`.
        index: Which number of that key's stream. Give each random choice its own.
    """
    return wide(draw(key, index) >> np.uint64(11)) * 2.0**-53


@jitable
def shuffle(key: Key, items: NDArray[np.integer], count: int) -> None:
    """Shuffles an array in place.

    Args:
        key: Such as `state.seed`. The first `count` numbers of its stream are used, so give other
            random choices another key, such as `draw(state.seed, 1)`.
        items: An array in the record.
        count: How many items, from the first, are to be a random draw. A larger count would only
            extend that draw.
    """
    for place in range(count):
        other = place + below(key, place, len(items) - place)
        items[place], items[other] = items[other], items[place]


@jitable
def next_seed(seed: Key) -> np.uint64:
    return draw(seed, _NEXT_GAME)


def next_seeds(seeds: Seeds) -> Seeds:
    return np.asarray(next_seed(seeds))  # type: ignore[arg-type]


def as_seed(seed: object) -> int:
    """A user's seed, checked, or a fresh one for None."""
    return secrets.randbits(64) if seed is None else whole("seed", seed, 0, MAX_SEED)


def game_seeds(seed: object, count: int) -> Seeds:
    """A seed for each of `count` games: those given in a list, or spread from a single one."""
    if not is_list(seed):
        indices = np.arange(count, dtype=np.uint64)
        return np.asarray(draw(as_seed(seed), indices))  # type: ignore[arg-type]
    if len(seed) != count:
        raise InputError(
            f"seed must be one number or one for each of {count} games, not {len(seed)}"
        )
    if isinstance(seed, np.ndarray) and seed.dtype == np.uint64 and seed.ndim == 1:
        return seed.copy()
    return np.array([whole("seed", each, 0, MAX_SEED) for each in seed], np.uint64)
