"""The actor in training: its network, its optimizer, and the moving average of its weights."""

import torch
from torch import Tensor, nn

from kyuuri_agents.networks.loose_parts import move
from kyuuri_agents.networks.models import MLP
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_agents.networks.user_model import weights_of
from kyuuri_env.core.contract.registry import get_game
from kyuuri_training.config import Config
from kyuuri_training.device import ranks
from kyuuri_training.ppo.model_check import checked_model
from kyuuri_training.ppo.networks import (
    Actor,
    new_actor,
    tie_actor,
)
from kyuuri_training.ppo.optimizer import Optimizer
from kyuuri_training.ppo.rollout import FeedForward
from kyuuri_training.ppo.running_statistics import catch_up
from kyuuri_training.settings import architecture_for

# Early on, it spans only this part of the updates so far, or it would hold the untrained weights.
_EARLY_SPAN = 0.125


class Average:
    """Self-play circles round an equilibrium, and this lies nearer the middle.

    `network` begins as a copy of the actor. Its buffers are its own: they are either constant, or
    statistics, which must be those of the averaged weights.
    """

    def __init__(self, actor: nn.Module, network: nn.Module, updates: int) -> None:
        self.network, self._actor, self._span = network, actor, updates
        self._updates = torch.zeros((), dtype=torch.float32)

    @property
    def state(self) -> dict[str, Tensor]:
        """The tensors that a resumed run overwrites."""
        weights = {f"weights/{name}": each for name, each in self.network.state_dict().items()}
        return weights | {"updates": self._updates}

    @torch.no_grad()
    def update(self) -> None:
        rate = 1 / min(self._span, 1 + _EARLY_SPAN * float(self._updates.add_(1)))
        for mean, latest in zip(self.network.parameters(), self._actor.parameters(), strict=True):
            mean.copy_(mean.lerp(latest, rate) if latest.requires_grad else latest)


class Agent:
    def __init__(
        self,
        config: Config,
        weights: Tensors | None,
        device: torch.device,
        dtype: torch.dtype,
        teachers: Tensors,
    ) -> None:
        """Without the `teachers` weights, the teacher waits for those of a stored state."""
        self._config, game = config, get_game(config.game)
        self.architecture = architecture_for(config)
        self._adapting_layers: list[str] = []
        if config.model == MLP:
            self.actor = new_actor(game, self.architecture, config.seed, weights)
        else:
            self.actor, self._adapting_layers = checked_model(config, weights)
        move(self.actor, device)
        if config.symmetric:
            assert isinstance(self.actor, Actor)
            tie_actor(self.actor, game, config.summary, is_trained=bool(weights))
        self.average = None
        if config.averaging:
            self.average = Average(self.actor, self._twin(device), config.averaging)
        # The policy that the run began with, which stays as it is.
        self.anchor = self._twin(device) if config.anchor and config.start_from else None
        self.teacher = self._twin(device, teachers) if config.teacher else None
        outputs = self.actor.sizes[-1] if isinstance(self.actor, Actor) else len(game.actions)
        self.optimizer = Optimizer(self.actor, outputs, config, dtype)

    def _twin(self, device: torch.device, weights: Tensors | None = None) -> nn.Module:
        """Rebuilt, since a deep copy's closures would run the actor's layers."""
        game, seed = get_game(self._config.game), self._config.seed
        return move(
            new_actor(game, self.architecture, seed, weights or weights_of(self.actor)), device
        )

    def end_update(self, unrolled: FeedForward, own: Tensor) -> None:
        """Moves the average on, and lets running statistics catch up with the new weights."""
        if self.average:
            self.average.update()
        if self._adapting_layers and not self._config.critic_only:
            samples = unrolled.priorities(own).nonzero()[:, 0]
            for network in (self.actor, self.average.network) if self.average else (self.actor,):
                catch_up(network, self._adapting_layers, unrolled.replay, samples)
                ranks.share(network.buffers())

    def weights(self) -> Tensors:
        """Those that a checkpoint gets."""
        return weights_of(self.average.network if self.average else self.actor)

    def state(self) -> dict[str, dict[str, Tensor]]:
        """The tensors that a resumed run overwrites, by part."""
        parts = {"actor": self.actor.state_dict(), "actor_optimizer": self.optimizer.state}
        parts |= {"anchor": self.anchor.state_dict()} if self.anchor else {}
        parts |= {"teacher": self.teacher.state_dict()} if self.teacher else {}
        return parts | ({"average": self.average.state} if self.average else {})

    def refitted(self, stored: Tensors, fresh: Tensors) -> Tensors:
        """A user's model may have had layers frozen, thawed or cast since its state was stored."""
        if self._config.model == MLP:
            return stored
        of_model = ("actor", "anchor/", "teacher/", "average/weights/", "league/")
        return {name: each for name, each in stored.items() if not name.startswith(of_model)} | {
            name: stored.get(name, each).astype(each.dtype)
            for name, each in fresh.items()
            if name.startswith(of_model)
        }
