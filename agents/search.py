"""A determinized Monte Carlo player: the strong baseline that needs no training.

It rebuilds the game from its view, draws the hidden cards afresh, tries each legal action on the
same draws with a scripted player finishing for everyone, and takes the action that did best.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kyuuri_agents.scripted import scripted_players
from kyuuri_env.core.batch import Batch
from kyuuri_env.core.errors import InputError, whole
from kyuuri_env.core.game import Game
from kyuuri_env.core.policy import Policy, RandomPolicy
from kyuuri_env.core.types import Floats, Ints, Mask, View

DEFAULT_ROLLOUTS, MAX_ROLLOUTS = 200, 100_000


class _Plan(NamedTuple):
    finisher: str = RandomPolicy.name
    # Stops at the first dense reward, where the rest of the game would mostly add noise.
    short: bool = False


_PLANS = {
    "kyuuri": _Plan("scripted:elephant", short=True),
    "black_janken": _Plan("scripted:counter"),
}


class SearchPolicy:
    needs_views = True

    def __init__(self, name: str, game: Game, rollouts: Any) -> None:
        if game.restore is None:
            raise InputError(f"search cannot play {game.name}, which a view does not rebuild")
        self.name, self.game = name, game
        self.rollouts = whole("search's rollouts", rollouts, 1, MAX_ROLLOUTS)
        plan = _PLANS.get(game.name, _Plan())
        self._short = plan.short
        finisher: Policy = scripted_players(game).get(plan.finisher) or RandomPolicy()
        widest = game.options(num_players=game.options.PLAYERS[-1])
        self._worlds = Batch(game, max(self.rollouts, len(game.actions)), [widest], 0)
        everyone = np.zeros((self._worlds.num_envs, widest.num_players), np.int64)
        self._worlds.automate([finisher], everyone, until_paid=plan.short)

    def act(
        self,
        observation: Floats,
        action_mask: Mask,
        rng: np.random.Generator,
        views: Sequence[View] | None = None,
    ) -> Ints:
        if views is None or len(views) != len(action_mask):
            raise InputError("search needs views=, with the acting seat's view for each position")
        return np.array([self._best_action(view, rng) for view in views], np.int64)

    def _best_action(self, view: View, rng: np.random.Generator) -> int:
        legal = rng.permutation(view["legal_actions"])  # So that ties fall at random.
        if len(legal) == 1:
            return int(legal[0])
        guess = self.game.guess(view, self.game.options.parse(view["options"]))[0]
        guess.dense = self._short
        draws = max(self.rollouts // len(legal), 1)
        seeds = np.tile(rng.integers(2**64, size=draws, dtype=np.uint64), len(legal))
        worlds, rows = self._worlds, np.arange(len(seeds))
        worlds.imagine(guess, view["seat"], seeds, rng)
        rewards = worlds.step(np.repeat(legal, draws), games=rows).rewards[:, view["seat"]]
        return int(legal[rewards.reshape(len(legal), draws).sum(axis=1).argmax()])
