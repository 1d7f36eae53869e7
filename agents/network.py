"""A trained network as a policy, in NumPy, so that playing needs no torch."""

from dataclasses import dataclass

import numpy as np

from kyuuri_agents.activations import ACTIVATIONS
from kyuuri_agents.perceptron import check_weights, outputs_of
from kyuuri_agents.trained import TrainedPolicy, checked_widths
from kyuuri_env.core.errors import InputError, flag, one_of
from kyuuri_env.core.game import Game
from kyuuri_env.core.types import Floats, Mask, Seeds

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
        object.__setattr__(self, "hidden", checked_widths(self.hidden))
        one_of("activation", self.activation, ACTIVATIONS)
        flag("pointer", self.pointer)

    def sizes(self, game: Game) -> list[int]:
        if not self.pointer:
            return [game.observation.size, *self.hidden, len(game.actions)]
        groups, planes, _ = pointer_shape(game)
        return [game.observation.summary_size, *self.hidden, len(game.actions) + groups * planes]


@dataclass(frozen=True, eq=False, repr=False)
class NetworkPolicy(TrainedPolicy[Architecture]):
    """A trained network. `kyuuri_agents.load` makes one from a checkpoint."""

    def __post_init__(self) -> None:
        check_weights(self.weights, self.architecture.sizes(self.game), self.game.id)

    def _network_name(self) -> str:
        return "-".join(map(str, self.architecture.sizes(self.game)))

    def _logits(self, observation: Floats, mask: Mask, episodes: Seeds | None) -> Floats:
        inputs = self.weights["layers.0.weight"].shape[1]
        values = outputs_of(self.weights, observation[:, :inputs], self.architecture.activation)
        if self.architecture.pointer:
            groups, planes, places = pointer_shape(self.game)
            values, weights = np.split(values, [mask.shape[1]], axis=1)
            features = observation[:, inputs:].reshape(-1, planes, places)
            pointed = weights.reshape(-1, groups, planes) @ features
            values[:, -groups * places :] += POINTER_GAIN * pointed.reshape(-1, groups * places)
        return values
