"""The networks in torch. `kyuuri_agents.network` runs the same policy in NumPy."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from kyuuri_agents.checkpoint import AnyArchitecture
from kyuuri_agents.models import MLP
from kyuuri_agents.network import POINTER_GAIN, Architecture, NetworkPolicy, pointer_shape
from kyuuri_agents.own_random import OwnRandom
from kyuuri_agents.user_model import build_model, load_weights
from kyuuri_env.core.game import Game

ILLEGAL_LOGIT = -1e9  # Finite, so that 0 * log(0) in the entropy is 0.
_VECTOR_WIDTH = 16
_ROWS = 128
_FIXED_POINT = 2**30


class Perceptron(nn.Module):
    def __init__(self, sizes: Sequence[int], output_gain: float) -> None:
        super().__init__()
        self.sizes = list(sizes)
        layers = [nn.Linear(*pair, dtype=torch.float32) for pair in itertools.pairwise(sizes)]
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
        self._inputs, self._actions = self.sizes[0], len(game.actions)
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


def new_actor(
    game: Game, architecture: AnyArchitecture, seed: int, weights: Mapping[str, Any] | None
) -> nn.Module:
    if not isinstance(architecture, Architecture):
        return build_model(game, architecture, seed, weights)
    with OwnRandom(seed):
        actor = Actor(game, architecture)
    if weights:
        load_weights(actor, weights, MLP)
    return actor


def actor_of(policy: NetworkPolicy) -> nn.Module:
    return new_actor(policy.game, policy.architecture, 0, policy.weights)


def legal_logits(logits: Tensor, masks: Tensor) -> Tensor:
    """Perhaps with further illegal actions, since a CPU's softmax is slow on narrow rows."""
    spare = max(_VECTOR_WIDTH - masks.shape[1], 0)
    return nn.functional.pad(
        torch.where(masks, logits, ILLEGAL_LOGIT), (0, spare), value=ILLEGAL_LOGIT
    )


def sampled(chances: Tensor, masks: Tensor, points: Tensor) -> Tensor:
    """An action for each point in [0, 1). It is legal whatever the rounding, and even for NaN."""
    below = running_sums(chances)[:, : masks.shape[1]] * masks
    reached = ~(below < (1 - points[:, None]) * below.amax(dim=1, keepdim=True))
    return (reached & masks).max(dim=1).indices


def running_sums(values: Tensor) -> Tensor:
    """Along the last dimension. A GPU adds in no fixed order, so there floats would not repeat."""
    return values.cumsum(dim=-1) if values.device.type == "cpu" else fixed_point_sums(values)


def fixed_point_sums(values: Tensor) -> Tensor:
    return (values.nan_to_num() * _FIXED_POINT).long().cumsum(dim=-1).float() / _FIXED_POINT


def in_round_numbers(network: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
    """For a number of rows that varies, since torch builds and keeps a kernel for each shape."""
    return network(nn.functional.pad(inputs, (0, 0, 0, -len(inputs) % _ROWS)))[: len(inputs)]


def autocast(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    # A CUDA graph cannot hold the cache.
    return torch.autocast(device.type, torch.bfloat16, dtype == torch.bfloat16, cache_enabled=False)
