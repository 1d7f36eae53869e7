"""Ties a perceptron's weights, so that what it learns of one sign holds for all of them.

Hidden units rotate in runs, as the game's features and actions do. Weights that a rotation maps
onto each other start out equal and get equal gradients. The result is still a plain perceptron.
"""

import functools
import itertools

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector

from kyuuri_env.core.errors import InputError
from kyuuri_env.core.game import Game
from kyuuri_env.core.types import Ints
from kyuuri_training.model import Perceptron

# Rounding lets tied weights part a little over a long run.
_DRIFT = 0.01


def tie_actor(actor: Perceptron, game: Game, *, is_trained: bool) -> None:
    assert game.symmetry
    before = parameters_to_vector(actor.parameters()).detach()
    actions = game.symmetry.rotation(len(game.actions), game.symmetry.actions)
    _tie(actor, game, game.symmetry.of_layout(game.observation), actions)
    change = (parameters_to_vector(actor.parameters()) - before).norm() / before.norm()
    if is_trained and change > _DRIFT:
        raise InputError("symmetric would erase what start_from learned without it")


def tie_critic(critic: Perceptron, game: Game) -> None:
    assert game.symmetry
    seen = game.symmetry.of_layout(game.observation)[: game.observation.summary_size]
    inputs = np.concatenate([seen, len(seen) + game.symmetry.of_layout(game.secrets)])
    _tie(critic, game, inputs[: critic.sizes[0]], np.arange(critic.sizes[-1]))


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
