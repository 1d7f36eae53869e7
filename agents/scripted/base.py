"""Turns a function that scores actions into a compiled policy."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kyuuri_agents.inputs import positions
from kyuuri_env.core.compiled import kernel
from kyuuri_env.core.driver import clear
from kyuuri_env.core.game import Game
from kyuuri_env.core.sampling import sample
from kyuuri_env.core.types import Floats, Ints, Mask

# (observation, mask, settings, scores): a jitable function that fills `scores`, which start at 0.
Score = Callable[[Floats, Mask, Floats, Floats], None]

# Scores that differ by rounding alone are equal.
_TIE = 1e-5


@dataclass(frozen=True, eq=False)
class ScriptedPolicy:
    """Picks uniformly among the legal actions with the best score."""

    name: str
    game: Game
    score: Score
    settings: Floats = field(default_factory=lambda: np.zeros(0, np.float32), repr=False)

    def probabilities(self, observation: Floats, action_mask: Mask) -> Floats:
        seen, mask = positions(self.game, observation, action_mask)
        chances = np.empty(mask.shape, np.float32)
        _compiled(self.score, self.game)(seen, mask, self.settings, chances)
        return chances

    def act(self, observation: Floats, action_mask: Mask, rng: np.random.Generator) -> Ints:
        return sample(self.probabilities(observation, action_mask), rng)


@functools.cache
def _compiled(score: Score, game: Game) -> Callable[..., Any]:
    def best_actions(observations: Floats, masks: Mask, settings: Floats, chances: Floats) -> None:
        for row in range(len(masks)):
            mask, scores = masks[row], chances[row]
            clear(scores)
            score(observations[row], mask, settings, scores)
            best = -np.inf
            for action in range(len(mask)):
                best = max(best, scores[action] if mask[action] else -np.inf)
            ties = 0
            for action in range(len(mask)):
                # Written so that a score of NaN still leaves a legal action.
                chosen = (mask[action] != 0) & (not scores[action] < best - _TIE)
                scores[action] = chosen
                ties += chosen
            for action in range(len(mask)):
                scores[action] /= np.float32(ties)

    return kernel(best_actions, variant=f"{game.name}_{score.__name__}", uses=(game.package,))
