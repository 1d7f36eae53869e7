"""The learner's opponents, drawn by prioritized fictitious self-play (PFSP): the hardest most."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kyuuri_agents.networks.checkpoint import Trained
from kyuuri_agents.networks.policy import TrainedPolicy
from kyuuri_agents.networks.tensor_file import Tensors
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.types import Doubles, Floats, Ints
from kyuuri_training.config import PAST, Config

_GAMES_REMEMBERED = 2000
_LEAST_WEIGHT = 0.1  # Of the hardest opponent's, so that no result goes stale.


class League:
    def __init__(self, config: Config, newcomer: Trained, fixed: Sequence[Policy]) -> None:
        """`fixed` are the opponents that never change. `newcomer` stands in for past versions."""
        self._config = config
        self._first_past = len(fixed)
        self.policies: list[Policy] = [*fixed] + [newcomer] * (
            config.snapshots * (PAST in config.opponents)
        )
        self._snapshots_taken = 0
        # The learner's mean result against each: 0 for a fair share, 1 for always winning.
        self._results = np.zeros(len(self.policies))

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        return rng.choice(len(self.policies), count, p=self.chances())

    def chances(self) -> Doubles:
        weights = np.clip(1 - self._results, 1e-3, None) ** 2
        weights = np.maximum(weights / weights.max(), _LEAST_WEIGHT)
        return np.asarray(weights / weights.sum())

    def record(self, opponents: Ints, shares: Floats, players: Ints) -> None:
        """Takes the learner's shares of finished games, each against one kind of opponent."""
        results = (players * shares - 1) / np.maximum(players - 1, 1)
        games = np.bincount(opponents, minlength=len(self.policies))
        totals = np.bincount(opponents, results, minlength=len(self.policies))
        self._results = (self._results * _GAMES_REMEMBERED + totals) / (_GAMES_REMEMBERED + games)

    def wants_snapshot(self, updates: int) -> bool:
        return len(self.policies) > self._first_past and updates % self._config.snapshot_every == 0

    def add_snapshot(self, policy: Trained) -> None:
        """It takes the place of the oldest."""
        place = self._first_past + self._snapshots_taken % self._config.snapshots
        self.policies[place], self._results[place] = policy, 0
        self._snapshots_taken += 1

    def metrics(self) -> dict[str, float]:
        named = zip(self.policies[: self._first_past], self._results, strict=False)
        metrics = {f"league/{name_of(policy)}": float(result) for policy, result in named}
        if len(past := self._results[self._first_past :]):
            metrics[f"league/{PAST}"] = float(past.mean())
        return metrics

    def snapshot(self) -> Tensors:
        tensors: Tensors = {
            "league/results": self._results,
            "league/taken": np.array([self._snapshots_taken]),
        }
        for index, policy in enumerate(self.policies[self._first_past :]):
            assert isinstance(policy, TrainedPolicy)
            tensors |= {f"league/{index}/{name}": each for name, each in policy.weights.items()}
        return tensors

    def restore(self, tensors: Tensors) -> None:
        if not self.policies:
            return
        self._results = tensors["league/results"]
        self._snapshots_taken = int(tensors["league/taken"][0])
        for index, policy in enumerate(self.policies[self._first_past :]):
            assert isinstance(policy, TrainedPolicy)
            weights = {name: tensors[f"league/{index}/{name}"] for name in policy.weights}
            self.policies[self._first_past + index] = replace(policy, weights=weights)
