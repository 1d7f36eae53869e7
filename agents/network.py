"""A trained network as a policy, in NumPy, so that playing needs no torch."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.special import softmax

from kyuuri_agents.activations import ACTIVATIONS
from kyuuri_env.core.cpu.sampling import sample
from kyuuri_env.core.errors import InputError, flag, listed, one_of, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.parts import Body
from kyuuri_env.core.policy_inputs import positions
from kyuuri_env.core.types import Floats, Ints, Mask, OptionValues

MAX_LAYERS, MAX_WIDTH = 16, 4096
# Planes lie between 0 and 1, and must be able to outweigh a hundred other places.
POINTER_GAIN = 8.0


def pointer_shape(game: Game) -> tuple[int, int, int]:
    """How many groups of actions, planes and places the game has."""
    if game.places is None:
        raise InputError(f"{game.id} has no places to point at")
    places, observation = game.places.size, game.observation
    groups = (len(game.actions) - game.places.first_action) // places
    return groups, (observation.size - observation.summary_size) // places, places


@dataclass(frozen=True)
class Architecture:
    """A multi-layer perceptron from the observation to a logit for each action.

    With `pointer`, for a game with places, it reads only the observation's summary. It then also
    gives each group of actions a weight for each plane, and every place adds its weighted planes to
    its logit. What is learned about one place so holds for all.
    """

    hidden: tuple[int, ...]
    activation: str = "relu"
    pointer: bool = False

    def __post_init__(self) -> None:
        widths = listed("hidden", self.hidden, 0, MAX_LAYERS)
        checked = tuple(whole("a layer's width", width, 1, MAX_WIDTH) for width in widths)
        object.__setattr__(self, "hidden", checked)
        one_of("activation", self.activation, ACTIVATIONS)
        flag("pointer", self.pointer)

    def sizes(self, game: Game) -> list[int]:
        if not self.pointer:
            return [game.observation.size, *self.hidden, len(game.actions)]
        groups, planes, _ = pointer_shape(game)
        return [game.observation.summary_size, *self.hidden, len(game.actions) + groups * planes]

    def shapes(self, game: Game) -> dict[str, tuple[int, ...]]:
        """The tensors that such a network has, by name."""
        shapes: dict[str, tuple[int, ...]] = {}
        for layer, (inputs, outputs) in enumerate(itertools.pairwise(self.sizes(game))):
            shapes[f"layers.{layer}.weight"] = (outputs, inputs)
            shapes[f"layers.{layer}.bias"] = (outputs,)
        return shapes


@dataclass(frozen=True, eq=False)
class NetworkPolicy:
    """A trained network. `kyuuri_agents.load` makes one from a checkpoint."""

    name: str
    game: Game
    architecture: Architecture
    weights: Mapping[str, Floats]
    # Plays its most likely action. Games of bluff need it to sample instead.
    greedy: bool = False
    # The game's options in training, and how it was trained.
    options: OptionValues = field(default_factory=dict)
    training: Mapping[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        shapes = {name: tensor.shape for name, tensor in self.weights.items()}
        if shapes != self.architecture.shapes(self.game):
            raise InputError(f"its tensors do not fit its architecture and {self.game.id}")
        if not all(np.isfinite(tensor).all() for tensor in self.weights.values()):
            raise InputError("its weights are not all finite")

    def __repr__(self) -> str:
        sizes = "-".join(map(str, self.architecture.sizes(self.game)))
        choice = "greedy" if self.greedy else "sampling"
        return f"<NetworkPolicy {self.name!r} for {self.game.id}: {sizes}, {choice}>"

    @property
    def default_body(self) -> Body | None:
        bodies = self.game.bodies
        return bodies.of_seat(self.game.options.parse(self.options), 0) if bodies else None

    def probabilities(self, observation: Floats, action_mask: Mask) -> Floats:
        """The network's softmax over the legal actions, as `[N, A]`.

        That holds for a greedy checkpoint too, although its `act` always takes the most likely
        action.
        """
        return np.asarray(softmax(self._logits(observation, action_mask), axis=1))

    def act(self, observation: Floats, action_mask: Mask, rng: np.random.Generator) -> Ints:
        if self.greedy:
            return np.asarray(self._logits(observation, action_mask).argmax(axis=1))
        return sample(self.probabilities(observation, action_mask), rng)

    def _logits(self, observation: Floats, action_mask: Mask) -> Floats:
        seen, mask = positions(self.game, observation, action_mask)
        inputs = self.weights["layers.0.weight"].shape[1]
        values = seen[:, :inputs]
        for layer in range(len(self.architecture.hidden) + 1):
            if layer:
                values = ACTIVATIONS[self.architecture.activation](values)
            values = values @ self.weights[f"layers.{layer}.weight"].T
            values += self.weights[f"layers.{layer}.bias"]
        if self.architecture.pointer:
            groups, planes, places = pointer_shape(self.game)
            values, weights = np.split(values, [mask.shape[1]], axis=1)
            pointed = weights.reshape(-1, groups, planes) @ seen[:, inputs:].reshape(
                -1, planes, places
            )
            values[:, -groups * places :] += POINTER_GAIN * pointed.reshape(-1, groups * places)
        return np.where(mask != 0, values, np.float32(-np.inf))
