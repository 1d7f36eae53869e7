"""The policy that every game has."""

import numpy as np

from kyuuri_env.core.cpu.compiled_policies import UNIFORM, Script
from kyuuri_env.core.cpu.sampling import sample
from kyuuri_env.core.types import Floats, Ints, Mask


class RandomPolicy:
    """Chooses uniformly among the legal actions."""

    name = "random"

    def probabilities(self, observation: Floats, action_mask: Mask) -> Floats:
        legal = (np.asarray(action_mask) != 0).astype(np.float32)
        return np.asarray(legal / np.maximum(legal.sum(axis=-1, keepdims=True), 1))

    def act(self, observation: Floats, action_mask: Mask, rng: np.random.Generator) -> Ints:
        return sample(action_mask, rng)

    def _kyuuri_script(self) -> Script:
        return Script(UNIFORM)
