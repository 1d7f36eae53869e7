"""A moving average of the actor's weights."""

import copy

import torch
from torch import nn

# Early on, it spans only this part of the updates so far, or it would hold the untrained weights.
_EARLY_SPAN = 0.125


class Average:
    """Self-play circles round an equilibrium, and this lies nearer the middle."""

    def __init__(self, actor: nn.Module, updates: int) -> None:
        self.network = copy.deepcopy(actor).requires_grad_(False)
        self._actor, self._span, self._updates = actor, updates, torch.zeros(())
        # The tensors that a resumed run overwrites.
        self.state = {f"weights/{name}": each for name, each in self.network.state_dict().items()}
        self.state["updates"] = self._updates

    @torch.no_grad()
    def update(self) -> None:
        rate = 1 / min(self._span, 1 + _EARLY_SPAN * float(self._updates.add_(1)))
        latest = self._actor.state_dict()
        for name, mean in self.network.state_dict().items():
            mean.copy_(mean.lerp(latest[name], rate) if mean.is_floating_point() else latest[name])
