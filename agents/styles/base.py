"""A habit is something that a policy does more or less often, where it has the choice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kyuuri_env.core.types import Bools, Floats, Mask


@dataclass(frozen=True)
class Habit:
    name: str
    meaning: str
    # Given [N, D] observations: which of the [N, A] actions would show the habit.
    shown_by: Callable[[Floats], Any]

    def chances(self, observation: Floats, action_mask: Mask) -> Bools:
        """The legal actions that show it, but none where every legal action would."""
        legal = action_mask != 0
        showing = legal & self.shown_by(observation)
        return np.asarray(showing & (legal & ~showing).any(axis=1, keepdims=True))
