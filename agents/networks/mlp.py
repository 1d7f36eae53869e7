"""A multi-layer perceptron in NumPy. Its weights and activations have torch's names."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr

from kyuuri_env.core.contract.game import Game, summary_of
from kyuuri_env.core.errors import InputError, flag, listed, one_of, whole
from kyuuri_env.core.types import Floats


def _elu(values: Floats, scale: float = 1.0) -> Floats:
    return np.where(values > 0, values, scale * np.expm1(np.minimum(values, 0)))


def _hardswish(values: Floats) -> Floats:
    return np.asarray(values * np.clip(values + 3, 0, 6) / 6, np.float32)


ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "relu": lambda values: np.maximum(values, 0, out=values),
    "tanh": np.tanh,
    "celu": _elu,
    "elu": _elu,
    "gelu": lambda values: values * ndtr(values).astype(np.float32),
    "hardswish": _hardswish,
    "hardtanh": lambda values: np.clip(values, -1, 1),
    "identity": lambda values: values,
    "leakyrelu": lambda values: np.maximum(values, 0.01 * values),
    "mish": lambda values: values * np.tanh(np.logaddexp(values, 0)),
    "relu6": lambda values: np.clip(values, 0, 6),
    "selu": lambda values: 1.0507009873554805 * _elu(values, 1.6732632423543772),
    "sigmoid": expit,
    "silu": lambda values: values * expit(values),
    "softplus": lambda values: np.logaddexp(values, 0),
    "softsign": lambda values: values / (1 + np.abs(values)),
}


FIRST_LAYER = "layers.0.weight"
_ROWS_AT_ONCE = 1024  # so that the layers stay in the CPU's cache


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
    if len(values) > _ROWS_AT_ONCE:
        parts = np.array_split(values, -(-len(values) // _ROWS_AT_ONCE))
        return np.concatenate([outputs_of(weights, each, activation) for each in parts])
    for layer in range(len(weights) // 2):
        if layer:
            values = ACTIVATIONS[activation](values)
        values = values @ weights[f"layers.{layer}.weight"].T
        values += weights[f"layers.{layer}.bias"]
    return values


MAX_LAYERS, MAX_WIDTH = 16, 4096


def checked_widths(hidden: object) -> tuple[int, ...]:
    widths = listed("hidden", hidden, 0, MAX_LAYERS)
    return tuple(whole("a layer's width", width, 1, MAX_WIDTH) for width in widths)


# Planes lie between 0 and 1, and must be able to outweigh a hundred other places.
POINTER_GAIN = 8.0


def pointer_shape(game: Game) -> tuple[int, int, int]:
    """How many groups of actions, planes and places the game has."""
    if game.places is None:
        raise InputError(f"{game.id} has no places to point at")
    places, observation = game.places.size, game.observation
    groups = (len(game.actions) - game.places.first_action) // places
    return groups, (observation.size - observation.head_size) // places, places


def summary_size(game: Game, is_read: bool) -> int:
    return summary_of(game).layout.size if is_read else 0


def ignoring_summary(first_layer: Floats, size: int) -> Floats:
    """The weights with which a network that is given a summary begins."""
    return np.pad(first_layer, ((0, 0), (size, 0)))


@dataclass(frozen=True)
class Architecture:
    """A multi-layer perceptron from the observation to a logit for each action.

    With `pointer`, for a game with places, it reads only the observation's head. It then also
    gives each group of actions a weight for each plane, and every place adds its weighted planes to
    its logit. What is learned about one place so holds for all.

    With `summary`, the game's summary of the other players comes before the observation.
    """

    hidden: tuple[int, ...]
    activation: str = "relu"
    pointer: bool = False
    summary: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", checked_widths(self.hidden))
        one_of("activation", self.activation, ACTIVATIONS)
        flag("pointer", self.pointer)
        flag("summary", self.summary)

    def sizes(self, game: Game) -> list[int]:
        summary = summary_size(game, self.summary)
        if not self.pointer:
            return [summary + game.observation.size, *self.hidden, len(game.actions)]
        groups, planes, _ = pointer_shape(game)
        return [
            summary + game.observation.head_size,
            *self.hidden,
            len(game.actions) + groups * planes,
        ]
