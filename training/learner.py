"""What the training loop needs of an algorithm."""

from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path

import numpy as np

from kyuuri_agents.networks.checkpoint import (
    AnyArchitecture,
    Trained,
    save_checkpoint,
    trained_policy,
)
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.core.errors import InputError
from kyuuri_training.config import Config
from kyuuri_training.league import League
from kyuuri_training.settings import variants_of


class Learner(ABC):
    config: Config
    architecture: AnyArchitecture
    league: League

    @abstractmethod
    def improve(self, fraction: float) -> tuple[int, dict[str, float]]:
        """Learns a little, `fraction` of the way through the budget.

        Returns the number of decisions that it made, and metrics.
        """

    @abstractmethod
    def weights(self) -> Tensors:
        """A copy of the actor's, named as its checkpoint names them."""

    @abstractmethod
    def snapshot(self) -> Tensors:
        """All that resuming needs, as flat named arrays."""

    @abstractmethod
    def restore(self, tensors: Tensors) -> None:
        """Takes over a `snapshot`, once it has passed `check_fit`."""

    def schedule(self, fraction: float) -> tuple[float, float]:
        """The learning rate and the weight of the entropy bonus."""
        config = self.config
        return (
            config.learning_rate * (1 - fraction if config.anneal else 1),
            config.entropy + fraction * (config.final_entropy - config.entropy),
        )

    def policy(self) -> Trained:
        config = self.config
        policy = trained_policy("learner", get_game(config.game), self.architecture, self.weights())
        return replace(policy, greedy=config.greedy, options=variants_of(config)[0].as_dict())

    def save(self, policy: Trained, path: Path) -> None:
        save_checkpoint(policy, path)


def check_fit(stored: Tensors, expected: Tensors) -> None:
    """Fused Adam reads its moments without looking, so look first."""
    for name in sorted(stored.keys() | expected.keys()):
        ours, theirs = (
            f"{each[name].dtype} {list(each[name].shape)}" if name in each else "missing"
            for each in (stored, expected)
        )
        if ours != theirs:
            raise InputError(
                f"its networks do not fit the run's config.json: {name} is {ours} here, and"
                f" {theirs} with those settings"
            )
        # A model may hold infinities on purpose, as in an attention mask.
        if np.isfinite(expected[name]).all() and not np.isfinite(stored[name]).all():
            raise InputError(f"it is damaged, since {name} is not finite")
