"""A user's trained model as a policy. It runs in torch, on the CPU."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import nn

from kyuuri_agents.trained import ModelArchitecture, TrainedPolicy
from kyuuri_agents.user_model import as_stored, build_model, initial_state, is_recurrent, not_finite
from kyuuri_env.core.errors import InputError
from kyuuri_env.core.types import Floats, Mask, Seeds


@dataclass(frozen=True, eq=False, repr=False)
class ModelPolicy(TrainedPolicy[ModelArchitecture]):
    """`kyuuri_agents.load` makes one from the checkpoint of a registered model."""

    model: nn.Module = field(init=False)
    # A recurrent model's state in each episode that is under way.
    _states: dict[int, Floats] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        model = build_model(self.game, self.architecture, weights=self.weights)
        object.__setattr__(self, "model", model)

    def __getstate__(self) -> dict[str, object]:
        """Without the module, whose class another process may not be able to import."""
        return {name: value for name, value in vars(self).items() if name != "model"}

    def __setstate__(self, saved: dict[str, object]) -> None:
        vars(self).update(saved)
        self.__post_init__()

    @property
    def needs_episodes(self) -> bool:
        return is_recurrent(self.model)

    def forget(self, episodes: Seeds) -> None:
        for episode in np.asarray(episodes, np.uint64).tolist():
            self._states.pop(episode, None)

    def _network_name(self) -> str:
        return self.architecture.model

    def _logits(self, observation: Floats, mask: Mask, episodes: Seeds | None) -> Floats:
        if not len(mask):
            return np.zeros(mask.shape, np.float32)
        seen = torch.tensor(observation)  # A copy, since a model may write to its input.
        with torch.no_grad(), torch.autocast("cpu", enabled=False):
            found = self._recall(seen, mask, episodes) if self.needs_episodes else self.model(seen)
        logits: Floats = found.float().numpy()
        if not np.isfinite(logits[mask != 0]).all():
            fault = f"policy {self.name} logits that are"
            raise not_finite(self.architecture.model, self.model, fault)
        return logits

    def _recall(self, seen: torch.Tensor, mask: Mask, episodes: Seeds | None) -> torch.Tensor:
        numbers = np.asarray([] if episodes is None else episodes, np.uint64).ravel().tolist()
        if len(numbers) != len(mask) or len(set(numbers)) != len(mask):
            raise InputError(
                f"policy {self.name} is recurrent, so it needs episodes=, with another number for"
                f" each of these {len(mask)} positions: one for each seat of each game"
            )
        first = initial_state(self.model, len(numbers), seen.device)
        before = map(self._states.get, numbers, as_stored(first))
        logits, after = self.model(seen, torch.tensor(np.array([*before]), dtype=first.dtype))
        states = as_stored(after)
        # As in training, which never shows it a forced move.
        for row in np.flatnonzero(mask.sum(axis=1) > 1).tolist():
            self._states[numbers[row]] = states[row].copy()
        return torch.as_tensor(logits)
