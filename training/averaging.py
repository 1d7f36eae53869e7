"""A moving average of the actor's weights."""

import torch
from torch import Tensor, nn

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
