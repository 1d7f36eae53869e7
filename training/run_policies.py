"""The policies that a run's settings name, each loaded once."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from kyuuri_agents import load
from kyuuri_env.core.familiarity import warn_of_unfamiliar
from kyuuri_env.core.policy import Policy
from kyuuri_env.core.registry import get_game
from kyuuri_training.config import PAST, Config
from kyuuri_training.settings import meaning_of, variants_of

# Policies by the names that settings give them. So a run's config can name a user's own code,
# although reading a config never imports anything.
NamedPolicies = Mapping[str, Policy]


class RunPolicies(NamedTuple):
    baseline: Policy
    opponents: list[Policy]

    @classmethod
    def of(cls, config: Config, given: NamedPolicies) -> Self:
        names = [config.baseline, *(each for each in config.opponents if each != PAST)]
        loaded = {
            name: load(given[name] if name in given else meaning_of(name, config), config.game)
            for name in dict.fromkeys(names)
        }
        game = get_game(config.game)
        for variant in variants_of(config):
            warn_of_unfamiliar(game, variant, loaded.values())
        return cls(loaded[config.baseline], [loaded[name] for name in names[1:]])
