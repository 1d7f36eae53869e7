"""A multi-layer perceptron in NumPy, whose weights are named as torch names them."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from kyuuri_agents.activations import ACTIVATIONS
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import Floats


def layer_shapes(sizes: Sequence[int]) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {}
    for layer, (inputs, outputs) in enumerate(itertools.pairwise(sizes)):
        shapes[f"layers.{layer}.weight"] = (outputs, inputs)
        shapes[f"layers.{layer}.bias"] = (outputs,)
    return shapes


def check_weights(weights: Mapping[str, Floats], sizes: Sequence[int], game: str) -> None:
    if {name: tensor.shape for name, tensor in weights.items()} != layer_shapes(sizes):
        raise InputError(f"its tensors do not fit its architecture and {game}")
    if not all(np.isfinite(tensor).all() for tensor in weights.values()):
        raise InputError("its weights are not all finite")


def outputs_of(weights: Mapping[str, Floats], values: Floats, activation: str = "relu") -> Floats:
    for layer in range(len(weights) // 2):
        if layer:
            values = ACTIVATIONS[activation](values)
        values = values @ weights[f"layers.{layer}.weight"].T
        values += weights[f"layers.{layer}.bias"]
    return values
