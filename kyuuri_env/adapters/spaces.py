"""The spaces and masks that every adapter shows."""

from typing import Any

import numpy as np
from gymnasium import spaces

from kyuuri_env.core.types import Mask


def unit_box(size: int) -> spaces.Space[Any]:
    return spaces.Box(0, 1, (size,), np.float32)


def never_empty(mask: Mask) -> Mask:
    """Where no action will be played, allows action 0, so that code which samples has a choice."""
    mask[..., 0] |= ~mask.any(axis=-1)
    return mask
