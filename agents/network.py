"""A trained network as a policy, in NumPy, so that playing needs no torch."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kyuuri_agents.inputs import positions
from kyuuri_env.core.errors import InputError, listed, one_of, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.sampling import sample
from kyuuri_env.core.types import Floats, Ints, Mask

MAX_LAYERS, MAX_WIDTH = 16, 4096

ACTIVATIONS: dict[str, Callable[[Any], Any]] = {
    "relu": lambda values: np.maximum(values, 0, out=values),
    "tanh": np.tanh,
}


@dataclass(frozen=True)
class Architecture:
    """A multi-layer perceptron from the observation to a logit for each action."""

    hidden: tuple[int, ...]
    activation: str = "relu"

    def __post_init__(self) -> None:
        widths = listed("hidden", self.hidden, 0, MAX_LAYERS)
        checked = tuple(whole("a layer's width", width, 1, MAX_WIDTH) for width in widths)
        object.__setattr__(self, "hidden", checked)
        one_of("activation", self.activation, ACTIVATIONS)

    def sizes(self, game: Game) -> list[int]:
        return [game.observation.size, *self.hidden, len(game.actions)]

    def shapes(self, game: Game) -> dict[str, tuple[int, ...]]:
        """The tensors that such a network has, by name."""
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, (inputs, outputs) in enumerate(itertools.pairwise(self.sizes(game))):
            shapes[f"layers.{layer}.weight"] = (outputs, inputs)
            shapes[f"layers.{layer}.bias"] = (outputs,)
        return shapes


@dataclass(frozen=True, eq=False)
class NetworkPolicy:
    name: str
    game: Game
    architecture: Architecture
    weights: Mapping[str, Floats] = field(repr=False)
    # Plays its most likely action. Games of bluff need it to sample instead.
    greedy: bool = False
    # The game's options in training, and how it was trained.
    options: Mapping[str, Any] = field(default_factory=dict)
    training: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        shapes = {name: tensor.shape for name, tensor in self.weights.items()}
        if shapes != self.architecture.shapes(self.game):
            raise InputError(f"its tensors do not fit its architecture and {self.game.name}")
        if not all(np.isfinite(tensor).all() for tensor in self.weights.values()):
            raise InputError("its weights are not all finite")

    def probabilities(self, observation: Floats, action_mask: Mask) -> Floats:
        logits = self._logits(observation, action_mask)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def act(self, observation: Floats, action_mask: Mask, rng: np.random.Generator) -> Ints:
        if self.greedy:
            return np.asarray(self._logits(observation, action_mask).argmax(axis=1))
        return sample(self.probabilities(observation, action_mask), rng)

    def _logits(self, observation: Floats, action_mask: Mask) -> Floats:
        values, mask = positions(self.game, observation, action_mask)
        for layer in range(len(self.architecture.hidden) + 1):
            if layer:
                values = ACTIVATIONS[self.architecture.activation](values)
            values = values @ self.weights[f"layers.{layer}.weight"].T
            values += self.weights[f"layers.{layer}.bias"]
        return np.where(mask != 0, values, np.float32(-np.inf))
