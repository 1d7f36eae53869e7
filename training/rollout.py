"""Plays the games that the learner learns from."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kyuuri_env.core.batch import Batch
from kyuuri_env.core.compiled import kernel
from kyuuri_env.core.sampling import weighted_index
from kyuuri_env.core.types import Floats, Ints, Mask
from kyuuri_env.games import get_game
from kyuuri_training.config import Config
from kyuuri_training.experience import Experience


class Rollouts:
    def __init__(self, config: Config, rng: np.random.Generator) -> None:
        game = get_game(config.game)
        self._config, self._rng = config, rng
        variants = game.options.parse_variants(config.options)
        # A move that leaves no choice teaches nothing.
        self._batch = Batch(game, config.num_envs, variants, rng.integers(2**63), skip_forced=True)
        self._step = self._batch.reset()
        self.experience = Experience(
            config.num_envs,
            self._batch.max_players,
            config.rollout_steps,
            game.state_size if config.critic_sees_all else game.observation.size,
            len(game.actions),
        )

    def collect(self, logits_of: Callable[[Floats], Floats]) -> dict[str, float]:
        """Plays one rollout into `experience`, and returns figures about its games."""
        batch, step, kept = self._batch, self._step, self.experience
        features = batch.game.observation.size
        games = np.arange(batch.num_envs)
        kept.keep_open()
        carried, ended, truncated = kept.count, 0, 0
        for _ in range(self._config.rollout_steps):
            rows = kept.add(games, step.seat)
            kept.inputs[rows, :features], kept.masks[rows] = step.observation, step.action_mask
            if self._config.critic_sees_all:
                kept.inputs[rows, features:] = batch.secrets(step.seat)
            logits, points = logits_of(step.observation), self._rng.random(len(games))
            _sample(logits, kept.masks[rows], points, kept.actions[rows], kept.log_probs[rows])
            kept.credit(batch.step(kept.actions[rows], out=step))
            ended, truncated = ended + step.done.sum(), truncated + step.truncated.sum()
        return {"decisions": kept.count - carried, "ended": ended, "truncated": truncated}


@kernel
def _sample(logits: Floats, masks: Mask, points: Any, actions: Ints, log_probs: Floats) -> None:
    """Draws from the softmax over the legal actions. Overwrites `logits`."""
    for row in range(len(logits)):
        odds, mask = logits[row], masks[row]
        best = np.float32(-np.inf)
        for action in range(len(mask)):
            best = max(best, odds[action]) if mask[action] else best
        total = 0.0
        for action in range(len(mask)):
            odds[action] = np.exp(odds[action] - best) if mask[action] else 0
            total += odds[action]
        actions[row] = weighted_index(odds, points[row])
        log_probs[row] = np.log(odds[actions[row]] / total)
