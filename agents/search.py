"""A determinized Monte Carlo player: the strong baseline that needs no training.

It rebuilds the game from its view, draws the hidden cards afresh, tries each legal action on the
same draws with a baseline playing on for everyone, and takes the action that did best.
"""

from collections.abc import Sequence

import numpy as np

from kyuuri_agents.parts import baselines_of
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.errors import InputError, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.lineup import Lineup
from kyuuri_env.core.policy_inputs import given_views, positions
from kyuuri_env.core.random_policy import RandomPolicy
from kyuuri_env.core.types import Floats, Ints, Mask, View

DEFAULT_ROLLOUTS, MAX_ROLLOUTS = 200, 100_000


class SearchPolicy:
    needs_views = True

    def __init__(self, name: str, game: Game, rollouts: object) -> None:
        if game.restore is None:
            raise InputError(f"search cannot play {game.id}, which a view does not rebuild")
        self.name, self.game = name, game
        self.rollouts = whole("search's rollouts", rollouts, 1, MAX_ROLLOUTS)
        rollout_policy = baselines_of(game).get(game.search.rollout_policy) or RandomPolicy()
        widest = game.options.parse({"num_players": game.options.PLAYERS[-1]})
        self._worlds = Batch(game, max(self.rollouts, len(game.actions)), [widest], 0)
        everyone = np.zeros((self._worlds.num_envs, widest.num_players), np.int64)
        self._worlds.automate([rollout_policy], everyone, until_reward=game.search.until_reward)
        self._lineup = Lineup(self._worlds, [rollout_policy])

    def __repr__(self) -> str:
        return f"<SearchPolicy {self.name!r} for {self.game.id}: {self.rollouts:,} rollouts a move>"

    def act(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        views: Sequence[View] | None = None,
    ) -> Ints:
        _, masks = positions(self.game, observation, action_mask)
        asked = zip(given_views(views, masks), masks, strict=True)
        return np.array([self._best_action(view, mask, rng) for view, mask in asked], np.int64)

    def _best_action(self, view: View, mask: Mask, rng: np.random.Generator) -> int:
        legal = rng.permutation(np.flatnonzero(mask))  # So that ties fall at random.
        if len(legal) == 1:
            return int(legal[0])
        guess = self.game.guesses([view], self.game.options.parse(view["options"]))[0]
        guess.dense = self.game.search.until_reward
        draws = max(self.rollouts // len(legal), 1)
        seeds = np.tile(rng.integers(2**64, size=draws, dtype=np.uint64), len(legal))
        self._worlds.determinize(guess, view["seat"], seeds, rng)
        rewards = self._rollouts(np.repeat(legal, draws), rng)[:, view["seat"]]
        return int(legal[rewards.reshape(len(legal), draws).sum(axis=1).argmax()])

    def _rollouts(self, actions: Ints, rng: np.random.Generator) -> Floats:
        """What each seat earns after these first actions. A compiled policy needs only one step."""
        worlds, rows = self._worlds, np.arange(len(actions))
        earned = np.zeros((len(rows), worlds.max_players), np.float32)
        while len(rows):
            step = worlds.step(actions, games=rows)
            earned[rows] += step.rewards
            going_on = ~(step.done | (self.game.search.until_reward & step.rewards.any(axis=1)))
            rows, step = rows[going_on], step.rows(going_on)
            actions = self._lineup.choose(0 * rows, rows, step, rng)
        self._lineup.end_episodes(np.arange(len(earned)))
        return earned
