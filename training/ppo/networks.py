"""The networks in torch, and the tying of their weights. `kyuuri_agents` runs them in NumPy."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector

from kyuuri_agents.networks.checkpoint import AnyArchitecture
from kyuuri_agents.networks.mlp import POINTER_GAIN, Architecture, pointer_shape
from kyuuri_agents.networks.models import MLP
from kyuuri_agents.networks.own_random import OwnRandom
from kyuuri_agents.networks.policy import NetworkPolicy
from kyuuri_agents.networks.user_model import build_model, load_weights
from kyuuri_env.core.contract.game import Game, summary_of
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import Ints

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


def masked_logits(logits: Tensor, masks: Tensor) -> Tensor:
    return torch.where(masks, logits, ILLEGAL_LOGIT)


def padded(logits: Tensor) -> Tensor:
    """With further illegal actions, if it has few, since a CPU's softmax is slow on narrow rows."""
    spare = max(_VECTOR_WIDTH - logits.shape[1], 0)
    return nn.functional.pad(logits, (0, spare), value=ILLEGAL_LOGIT)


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


def on_padded_rows(network: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
    """For a number of rows that varies, since torch builds and keeps a kernel for each shape."""
    return network(nn.functional.pad(inputs, (0, 0, 0, -len(inputs) % _ROWS)))[: len(inputs)]


def autocast(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    # A CUDA graph cannot hold the cache.
    return torch.autocast(device.type, torch.bfloat16, dtype == torch.bfloat16, cache_enabled=False)


# Hidden units rotate in runs, as the game's features and actions do. Weights that a rotation maps
# onto each other start out equal and get equal gradients. The result is still a plain perceptron.


# Rounding lets tied weights part a little over a long run.
_DRIFT = 0.01


def tie_actor(actor: Perceptron, game: Game, summary: bool, *, is_trained: bool) -> None:
    assert game.symmetry
    before = parameters_to_vector(actor.parameters()).detach()
    actions = game.symmetry.rotation(len(game.actions), game.symmetry.actions)
    inputs = _rotation_of_inputs(game, summary, game.symmetry.of_layout(game.observation))
    _tie(actor, game, inputs[: actor.sizes[0]], actions)
    change = (parameters_to_vector(actor.parameters()) - before).norm() / before.norm()
    if is_trained and change > _DRIFT:
        raise InputError("symmetric would erase what start_from learned without it")


def tie_critic(critic: Perceptron, game: Game, summary: bool) -> None:
    assert game.symmetry
    layouts = game.observation, game.secrets
    heads = (game.symmetry.of_layout(each)[: each.head_size] for each in layouts)
    inputs = _rotation_of_inputs(game, summary, *heads)[: critic.sizes[0]]
    _tie(critic, game, inputs, np.arange(critic.sizes[-1]))


def _rotation_of_inputs(game: Game, summary: bool, *parts: Ints) -> Ints:
    """Of the summary if it is read, and then of the parts that have these rotations."""
    assert game.symmetry
    places = game.symmetry.of_layout(summary_of(game).layout) if summary else np.arange(0)
    for part in parts:
        places = np.append(places, len(places) + part)
    return places


def _tie(network: Perceptron, game: Game, inputs: Ints, outputs: Ints) -> None:
    assert game.symmetry
    hidden = [game.symmetry.rotation(width, width) for width in network.sizes[1:-1]]
    rotations = itertools.pairwise([inputs, *hidden, outputs])
    for layer, (columns, rows) in zip(network.layers, rotations, strict=True):
        weight, bias = layer.parameters()
        for parameter, rotation in ((weight, rows[:, None] * len(columns) + columns), (bias, rows)):
            orbits = _orbits(rotation.ravel(), game.symmetry.order).to(parameter.device)
            parameter.data = parameter.data.flatten()[orbits[0]].view_as(parameter)
            parameter.register_hook(functools.partial(_averaged, orbits))


def _orbits(rotation: Ints, order: int) -> Tensor:
    """`[order, size]`: for each index, all to which it can be rotated, from the lowest up."""
    turns = itertools.accumulate([rotation] * order, lambda places, step: step[places])
    return torch.tensor(np.sort([*turns], axis=0))


def _averaged(orbits: Tensor, gradient: Tensor) -> Tensor:
    parts = gradient.flatten().index_select(0, orbits.flatten()).view_as(orbits)
    return parts.mean(dim=0).view_as(gradient)
