"""What the training loop needs of an algorithm."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
import torch
from torch import nn

from kyuuri_agents.checkpoint import save_checkpoint
from kyuuri_agents.network import Architecture, NetworkPolicy
from kyuuri_agents.tensor_file import Tensors
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.registry import get_game
from kyuuri_env.core.types import Floats
from kyuuri_training.config import Config
from kyuuri_training.league import League
from kyuuri_training.settings import variants_of


class Learner(ABC):
    config: Config
    architecture: Architecture
    networks: nn.Module
    optimizer: torch.optim.Optimizer
    league: League

    @abstractmethod
    def improve(self, fraction: float) -> tuple[int, dict[str, float]]:
        """Learns a little, `fraction` of the way through the budget.

        Returns the number of decisions that it made, and metrics.
        """

    @abstractmethod
    def weights(self) -> dict[str, Floats]:
        """A copy of the actor's, named as `NetworkPolicy` names them."""

    def schedule(self, fraction: float) -> tuple[float, float]:
        """The learning rate and the weight of the entropy bonus."""
        config = self.config
        return (
            config.learning_rate * (1 - fraction if config.anneal else 1),
            config.entropy + fraction * (config.final_entropy - config.entropy),
        )

    def policy(self) -> NetworkPolicy:
        config = self.config
        options = variants_of(config)[0].as_dict()
        game = get_game(config.game)
        return NetworkPolicy(
            "learner", game, self.architecture, self.weights(), config.greedy, options
        )

    def save(self, policy: NetworkPolicy, path: Path) -> None:
        save_checkpoint(policy, path)

    def snapshot(self) -> Tensors:
        """All that resuming needs, as flat named arrays."""
        tensors = {f"model/{name}": tensor for name, tensor in self.networks.state_dict().items()}
        for index, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in moments.items()}
        return {
            name: each.cpu().numpy().copy() for name, each in tensors.items()
        } | self.league.snapshot()

    def restore(self, tensors: Tensors) -> None:
        """Takes over a `snapshot`. It is checked first, since fused Adam reads without looking."""
        expected = {name: (each.shape, each.dtype) for name, each in self.snapshot().items()}
        if any(name.startswith("optimizer/") for name in tensors):
            for index, parameter in enumerate(self.networks.parameters()):
                shapes = {"step": (), "exp_avg": parameter.shape, "exp_avg_sq": parameter.shape}
                for name, shape in shapes.items():
                    expected[f"optimizer/{index}/{name}"] = tuple(shape), np.dtype(np.float32)
        if {name: (each.shape, each.dtype) for name, each in tensors.items()} != expected:
            raise InputError("its networks do not fit the run's config.json")

        weights = {}
        moments: dict[int, dict[str, torch.Tensor]] = {}
        for key, array in tensors.items():
            match key.split("/"):
                case ["model", name]:
                    weights[name] = torch.tensor(array)
                case ["optimizer", place, name]:
                    moments.setdefault(int(place), {})[name] = torch.tensor(array)
        self.networks.load_state_dict(weights)
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})
        self.league.restore(tensors)
