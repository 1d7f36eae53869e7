"""What every trained policy has, whether NumPy or torch runs its network."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
from scipy.special import softmax

from kyuuri_agents.critic import WinCritic
from kyuuri_env.core.cpu.sampling import sample
from kyuuri_env.core.errors import InputError, listed, shown, whole
from kyuuri_env.core.familiarity import Upbringing
from kyuuri_env.core.game import Game
from kyuuri_env.core.ids import split_id
from kyuuri_env.core.parts import Body
from kyuuri_env.core.policy_inputs import positions
from kyuuri_env.core.types import Floats, Ints, Mask, OptionValues, Seeds

MAX_LAYERS, MAX_WIDTH = 16, 4096

AnyArchitecture = TypeVar("AnyArchitecture", covariant=True)


def checked_widths(hidden: object) -> tuple[int, ...]:
    widths = listed("hidden", hidden, 0, MAX_LAYERS)
    return tuple(whole("a layer's width", width, 1, MAX_WIDTH) for width in widths)


@dataclass(frozen=True)
class ModelArchitecture:
    """A registered model, and the widths that its factory is told."""

    model: str
    hidden: tuple[int, ...]

    def __post_init__(self) -> None:
        if not isinstance(self.model, str):
            raise InputError(f"a model's name is text, not {shown(self.model)}")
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
        self, observation: Floats, action_mask: Mask, episodes: Seeds | None = None
    ) -> Floats:
        """The network's softmax over the legal actions, as `[N, A]`.

        That holds for a greedy checkpoint too, although its `act` always takes the most likely
        action. A recurrent model remembers these positions, as it does those of `act`.
        """
        return np.asarray(softmax(self._legal_logits(observation, action_mask, episodes), axis=1))

    def act(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        episodes: Seeds | None = None,
    ) -> Ints:
        if self.greedy:
            return np.asarray(self._legal_logits(observation, action_mask, episodes).argmax(axis=1))
        return sample(self.probabilities(observation, action_mask, episodes), rng)

    def _legal_logits(self, observation: Floats, mask: Mask, episodes: Seeds | None) -> Floats:
        observation, mask = positions(self.game, observation, mask)
        return np.where(mask != 0, self._logits(observation, mask, episodes), np.float32(-np.inf))

    @abstractmethod
    def _logits(self, observation: Floats, mask: Mask, episodes: Seeds | None) -> Floats: ...

    @abstractmethod
    def _network_name(self) -> str: ...
