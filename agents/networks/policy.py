"""Trained policies. Our perceptron plays in NumPy, so that playing needs no torch."""

import functools
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
from scipy.special import softmax

from kyuuri_agents.networks.critic import WinCritic
from kyuuri_agents.networks.mlp import (
    FIRST_LAYER,
    POINTER_GAIN,
    Architecture,
    check_weights,
    checked_widths,
    outputs_of,
    pointer_shape,
)
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.parts import Body
from kyuuri_env.core.contract.versions import split_id
from kyuuri_env.core.engine.cpu.sampling import sample
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.core.seats.asking import checked_inputs, checked_summary
from kyuuri_env.core.seats.familiarity import Upbringing
from kyuuri_env.core.types import Floats, Ints, Mask, OptionValues, Seeds

AnyArchitecture = TypeVar("AnyArchitecture", covariant=True)


@dataclass(frozen=True)
class ModelArchitecture:
    """A registered model, and the widths that its factory is told."""

    model: str
    hidden: tuple[int, ...]

    def __post_init__(self) -> None:
        if not isinstance(self.model, str):
            raise InputError(f"a model's name is text, not {short_repr(self.model)}")
        object.__setattr__(self, "hidden", checked_widths(self.hidden))


@dataclass(frozen=True, eq=False, repr=False)
class TrainedPolicy(ABC, Generic[AnyArchitecture]):
    name: str
    game: Game
    architecture: AnyArchitecture
    weights: Mapping[str, Floats]
    # Plays its most likely action. Games of bluff need it to sample instead.
    greedy: bool = False
    # The game's options in training, and how it was trained.
    options: OptionValues = field(default_factory=dict)
    training: Mapping[str, object] = field(default_factory=dict)
    # It may see the hidden state, so the policy's moves never depend on it.
    critic: WinCritic | None = None

    def __repr__(self) -> str:
        choice = "greedy" if self.greedy else "sampling"
        kind, network = type(self).__name__, self._network_name()
        return f"<{kind} {self.name!r} for {self.game.id}: {network}, {choice}>"

    @property
    def needs_summary(self) -> bool:
        return isinstance(self.architecture, Architecture) and self.architecture.summary

    @property
    def _fingerprint(self) -> str:
        digest = hashlib.sha256(b"greedy" if self.greedy else b"sampling")
        for name in sorted(self.weights):
            digest.update(np.asarray(self.weights[name]).tobytes())
        return digest.hexdigest()

    @property
    def default_body(self) -> Body | None:
        bodies = self.game.bodies
        return bodies.of_seat(self.game.options.parse(self.options), 0) if bodies else None

    @functools.cached_property
    def trained_on(self) -> Upbringing | None:
        """None for a network from elsewhere, and for a header that makes no sense."""
        config: Any = self.training.get("config")
        try:
            variants = self.game.options.parse_sets(config["options"], config.get("also", []))
            return Upbringing(split_id(config["game"])[1], variants)
        except (KeyError, TypeError, ValueError):
            return None

    def probabilities(
        self,
        observation: Floats,
        action_mask: Mask,
        episodes: Seeds | None = None,
        summary: Floats | None = None,
    ) -> Floats:
        """The network's softmax over the legal actions, as `[N, A]`.

        That holds for a greedy checkpoint too, although its `act` always takes the most likely
        action. A recurrent model remembers these positions, as it does those of `act`. Without
        `summary`, a network that reads one plays as if it had seen nothing yet.
        """
        logits = self._legal_logits(observation, action_mask, episodes, summary)
        return np.asarray(softmax(logits, axis=1))

    def act(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        episodes: Seeds | None = None,
        summary: Floats | None = None,
    ) -> Ints:
        if self.greedy:
            return np.asarray(
                self._legal_logits(observation, action_mask, episodes, summary).argmax(axis=1)
            )
        return sample(self.probabilities(observation, action_mask, episodes, summary), rng)

    def _legal_logits(
        self, observation: Floats, mask: Mask, episodes: Seeds | None, summary: Floats | None
    ) -> Floats:
        observation, mask = checked_inputs(self.game, observation, mask)
        if self.needs_summary:
            observation = np.hstack([checked_summary(self.game, summary, len(mask)), observation])
        return np.where(mask != 0, self._logits(observation, mask, episodes), np.float32(-np.inf))

    @abstractmethod
    def _logits(self, observation: Floats, mask: Mask, episodes: Seeds | None) -> Floats: ...

    @abstractmethod
    def _network_name(self) -> str: ...


@dataclass(frozen=True, eq=False, repr=False)
class NetworkPolicy(TrainedPolicy[Architecture]):
    """A trained network. `kyuuri_agents.load` makes one from a checkpoint."""

    def __post_init__(self) -> None:
        check_weights(self.weights, self.architecture.sizes(self.game), self.game.id)

    def _network_name(self) -> str:
        return "-".join(map(str, self.architecture.sizes(self.game)))

    def _logits(self, observation: Floats, mask: Mask, episodes: Seeds | None) -> Floats:
        inputs = self.weights[FIRST_LAYER].shape[1]
        values = outputs_of(self.weights, observation[:, :inputs], self.architecture.activation)
        if self.architecture.pointer:
            groups, planes, places = pointer_shape(self.game)
            values, weights = np.split(values, [mask.shape[1]], axis=1)
            features = observation[:, inputs:].reshape(-1, planes, places)
            pointed = weights.reshape(-1, groups, planes) @ features
            values[:, -groups * places :] += POINTER_GAIN * pointed.reshape(-1, groups * places)
        return values
