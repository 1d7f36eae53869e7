"""The opponents of a learner that has one seat."""

import os
from collections.abc import Sequence
from importlib.metadata import entry_points
from typing import TypeAlias, cast

import numpy as np

from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.policy import Policy
from kyuuri_env.core.errors import InputError, is_list, listed, short_repr
from kyuuri_env.core.seats.lineup import Lineup
from kyuuri_env.core.seats.random_policy import RandomPolicy
from kyuuri_env.core.types import Ints, OptionValues

Opponent: TypeAlias = Policy | str | os.PathLike[str]
Opponents: TypeAlias = Opponent | Sequence[Opponent] | None

# In place of an index into the pool.
LEARNER = -1
_MOST_OPPONENTS = 1000


def pool_of(opponents: Opponents, game: Game) -> list[Policy]:
    if opponents is None:
        return [RandomPolicy()]
    given = (
        listed("opponents", opponents, 1, _MOST_OPPONENTS) if is_list(opponents) else [opponents]
    )
    # Names belong to kyuuri_agents, which this package must not import.
    loaders = [each.load() for each in entry_points(group="kyuuri_env.policies", name="load")]
    if loaders:
        return [loaders[0](each, game) for each in given]
    for each in given:
        if isinstance(each, str | os.PathLike) or not isinstance(each, Policy):
            raise InputError(
                f"{short_repr(each)} is no policy, and names need kyuuri to be installed"
            )
    return cast(list[Policy], given)


def seated_options(game: Game, given: OptionValues, pool: Sequence[Policy], who: Ints) -> Options:
    """The options for one seating. Of a value for each seat in `given`, the learner's is first."""
    seat = int(who.argmin())
    others = [pool[each] for each in np.roll(who, -seat)[1:]]
    return Lineup.of(game, given, others, people=1).options.rotated(seat)
