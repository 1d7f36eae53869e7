"""A run's exact NashConv, in a game that is small enough."""

from dataclasses import replace

import numpy as np

from kyuuri_agents.exact.exploitability import solve, tree_of, unit_of
from kyuuri_agents.exact.size import DEFAULT_MAX_HISTORIES, checked_estimate
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.registry import get_game
from kyuuri_training.config import Config
from kyuuri_training.settings import variants_of


def check_solvable(config: Config) -> None:
    for variant in variants_of(config):
        checked_estimate(get_game(config.game), variant, DEFAULT_MAX_HISTORIES)


def nash_conv_unit(config: Config) -> str:
    return unit_of(variants_of(config)[0])


class ExactMeasure:
    """Walks each tree once."""

    def __init__(self, config: Config) -> None:
        game, variants = get_game(config.game), variants_of(config)
        # In one unit, or their mean would have none.
        self._trees = [tree_of(game, replace(each, reward=variants[0].reward)) for each in variants]

    def __call__(self, policy: Policy) -> float:
        """The mean over the run's sets of options."""
        found = [solve(each, [policy] * each.sets.options.num_players) for each in self._trees]
        return float(np.mean(found))
