"""Plays the games that the learner learns from."""

from collections.abc import Callable

import numpy as np

from kyuuri_env.adapters.opponents import LEARNER, seated_options
from kyuuri_env.core.asking import choose
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.compiled import kernel
from kyuuri_env.core.masks import weighted_index
from kyuuri_env.core.registry import get_game
from kyuuri_env.core.types import Doubles, Floats, Ints, Mask
from kyuuri_training.config import Config
from kyuuri_training.experience import Experience
from kyuuri_training.league import League
from kyuuri_training.settings import critic_size, variants_of

# Given observations, the learner's logits.
Logits = Callable[[Floats], Floats]


class Rollouts:
    """Games of self-play, and the league's, in which one opponent has all seats but one."""

    def __init__(self, config: Config, league: League, rng: np.random.Generator) -> None:
        game = get_game(config.game)
        self._config, self._league, self._rng = config, league, rng
        # A move that leaves no choice teaches nothing.
        self._batch = Batch(
            game, config.num_envs, variants_of(config), rng.integers(2**63), skip_forced=True
        )
        self._variants = list(self._batch.variants)
        self._step = self._batch.reset()
        self._games, self._players = np.arange(config.num_envs), self._batch.num_players
        self._who: Ints = np.full((config.num_envs, self._batch.max_players), LEARNER)
        self._league_games = round(config.league_share * config.num_envs) if league.policies else 0
        self._seat(self._games[: self._league_games])
        self.experience = Experience(
            config.num_envs,
            self._batch.max_players,
            config.rollout_steps,
            features=game.observation.size,
            critic_size=critic_size(config),
            actions=len(game.actions),
        )

    def collect(self, logits_of: Logits) -> dict[str, float]:
        """Plays one rollout into `experience`, and returns figures about its games."""
        batch, step, kept = self._batch, self._step, self.experience
        if self._league_games:
            batch.automate(self._league.policies, self._who)
        kept.keep_open()
        carried, ended, truncated = kept.count, 0, 0
        for _ in range(self._config.rollout_steps):
            who = self._who[self._games, step.seat]
            actions = choose(self._league.policies, who, batch, self._games, step, self._rng)
            own = np.flatnonzero(who == LEARNER)
            actions[own] = self._decide(own, logits_of)
            kept.credit(batch.step(actions, out=step))
            ended, truncated = ended + step.done.sum(), truncated + step.truncated.sum()
            self._score(np.flatnonzero(step.done[: self._league_games]))
        return {"decisions": kept.count - carried, "ended": ended, "truncated": truncated}

    def _decide(self, games: Ints, logits_of: Logits) -> Ints:
        step, kept, game = self._step, self.experience, self._batch.game
        seats, summary = step.seat[games], game.observation.summary_size
        rows = kept.add(games, seats)
        # With mode="clip", NumPy writes straight into `out`.
        step.observation.take(games, axis=0, out=kept.observations[rows], mode="clip")
        step.action_mask.take(games, axis=0, out=kept.masks[rows], mode="clip")
        kept.critic_inputs[rows, :summary] = kept.observations[rows, :summary]
        if self._config.critic_sees_all:
            secrets = self._batch.secrets(seats, games)
            kept.critic_inputs[rows, summary:] = secrets[:, : game.secrets.summary_size]
        logits, points = logits_of(kept.observations[rows]), self._rng.random(len(games))
        _sample(logits, kept.masks[rows], points, kept.actions[rows], kept.log_probs[rows])
        return kept.actions[rows]

    def _score(self, games: Ints) -> None:
        """Tells the league how these games of its ended, and seats the next ones."""
        if len(games):
            shares = self._step.shares[games, self._who[games].argmin(axis=1)]
            self._league.record(self._who[games].max(axis=1), shares, self._players[games])
            self._seat(games)

    def _seat(self, games: Ints) -> None:
        if not len(games):
            return
        self._who[games] = self._league.draw(len(games), self._rng)[:, None]
        self._who[games, self._rng.integers(self._players[games])] = LEARNER
        if self._batch.game.options.BY_SEAT:
            given = [self._variants[game % len(self._variants)].as_dict() for game in games]
            variants = [
                seated_options(self._batch.game, options, self._league.policies, who)
                for options, who in zip(given, self._who[games], strict=True)
            ]
            self._batch.redeal(games, variants)
            self._step.set_rows(games, self._batch.current(games))


@kernel
def _sample(logits: Floats, masks: Mask, points: Doubles, actions: Ints, log_probs: Floats) -> None:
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
