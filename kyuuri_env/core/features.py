"""Writes runs of counts into a feature vector. `cpu/vector.py` makes these quicker on a CPU."""

import numpy as np

from kyuuri_env.core.compiled import jitable
from kyuuri_env.core.types import Floats, Int8s


@jitable
def write_scaled(out: Floats, offset: int, counts: Int8s, size: int, scale: np.float32) -> None:
    """Writes the first `size` counts, each times `scale`, from `offset` on."""
    for index in range(size):
        out[offset + index] = np.float32(counts[index]) * scale


@jitable
def add_scaled(out: Floats, offset: int, counts: Int8s, size: int, scale: np.float32) -> None:
    """As `write_scaled`, but adds to what is there."""
    for index in range(size):
        out[offset + index] += np.float32(counts[index]) * scale
