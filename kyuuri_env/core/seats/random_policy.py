"""The policy that every game has."""

import numpy as np

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.engine.cpu.compiled_policies import UNIFORM, Script
from kyuuri_env.core.engine.cpu.sampling import sample
from kyuuri_env.core.seats.asking import checked_inputs
from kyuuri_env.core.types import Floats, Ints, Mask


class RandomPolicy:
    """Chooses uniformly among the legal actions. Without a game, it plays any."""

    name = "random"

    def __init__(self, game: Game | None = None) -> None:
        self.game = game

    def __repr__(self) -> str:
        return f"<RandomPolicy for {self.game.id if self.game else 'any game'}>"

    def probabilities(self, observation: Floats, action_mask: Mask) -> Floats:
        legal = checked_inputs(self.game, observation, action_mask)[1].astype(np.float32)
        return np.asarray(legal / legal.sum(axis=1, keepdims=True))

    def act(self, observation: Floats, action_mask: Mask, rng: np.random.Generator) -> Ints:
        return sample(checked_inputs(self.game, observation, action_mask)[1], rng)

    def _kyuuri_script(self) -> Script:
        return Script(UNIFORM)
