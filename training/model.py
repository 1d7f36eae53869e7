"""The networks in torch. `kyuuri_agents.network` runs the same policy in NumPy."""

import itertools
import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from kyuuri_agents.network import POINTER_GAIN, Architecture, pointer_shape
from kyuuri_env.core.game import Game


class Perceptron(nn.Module):
    def __init__(self, sizes: Sequence[int], output_gain: float) -> None:
        super().__init__()
        layers = [nn.Linear(inputs, outputs) for inputs, outputs in itertools.pairwise(sizes)]
        for layer in layers:
            nn.init.orthogonal_(layer.weight, output_gain if layer is layers[-1] else math.sqrt(2))
            nn.init.zeros_(layer.bias)
        self.layers = nn.ModuleList(layers)

    def forward(self, values: Tensor) -> Tensor:
        for index, layer in enumerate(self.layers):
            values = layer(torch.relu_(values) if index else values)
        return values


class Actor(Perceptron):
    """Gives a logit for every action, legal or not. It starts out close to uniform."""

    def __init__(self, game: Game, architecture: Architecture) -> None:
        super().__init__(architecture.sizes(game), output_gain=0.01)
        self._inputs, self._actions = architecture.sizes(game)[0], len(game.actions)
        self._pointer = pointer_shape(game) if architecture.pointer else None

    def forward(self, values: Tensor) -> Tensor:
        outputs = super().forward(values[:, : self._inputs])
        if self._pointer is None:
            return outputs
        groups, planes, places = self._pointer
        sizes = [self._actions - groups * places, groups * places, groups * planes]
        plain, by_place, weights = outputs.split(sizes, dim=1)
        # Many tiny products are quicker in float32.
        with torch.autocast(values.device.type, enabled=False):
            pointed = torch.baddbmm(
                by_place.float().reshape(-1, groups, places),
                weights.float().reshape(-1, groups, planes),
                values[:, self._inputs :].float().reshape(-1, planes, places),
                alpha=POINTER_GAIN,
            )
        return torch.cat([plain.float(), pointed.flatten(1)], dim=1)


class Critic(Perceptron):
    """Estimates what a seat will still earn. Only training uses it, so it may see secrets."""

    def __init__(self, inputs: int, hidden: Sequence[int]) -> None:
        super().__init__([inputs, *hidden, 1], output_gain=0.1)

    def forward(self, values: Tensor) -> Tensor:
        return super().forward(values).squeeze(1).float()
