"""What a search takes each seat to be: its policy where that is known, and otherwise a mixture."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kyuuri_agents.search.beliefs import beliefs, seen_moves
from kyuuri_agents.search.cast import Cast, can_be_imagined
from kyuuri_agents.search.table_critic import TableCritic
from kyuuri_env.core.contract.policy import Policy, unaided
from kyuuri_env.core.engine.worlds import Worlds
from kyuuri_env.core.types import Doubles, Floats, Ints

_MOST_REMEMBERED = 64


def seated(
    own: Policy, unknown: Policy, seat: int, others: Sequence[Policy | None]
) -> list[Policy]:
    """By seat. A policy that cannot be imagined counts as unknown."""
    plain = (each and unaided(each) for each in others)
    in_order = [own, *(each if each and can_be_imagined(each) else unknown for each in plain)]
    return in_order[-seat:] + in_order[:-seat]


class _Model(NamedTuple):
    policy: Policy  # Held, so that its id stays its own.
    cast: Cast
    styles: Floats


_models: dict[tuple[int, TableCritic | None], _Model] = {}
_lock = threading.Lock()


def _model_of(policy: Policy, critic: TableCritic | None) -> _Model:
    """Remembered, since measuring a mixture's styles takes longer than a search."""
    with _lock:
        if (model := _models.pop(key := (id(policy), critic), None)) is None:
            cast = Cast.of(policy)
            styles = critic.probes.styles(cast) if critic else np.zeros((len(cast), 0), np.float32)
            model = _Model(policy, cast, styles)
        _models[key] = model
        if len(_models) > _MOST_REMEMBERED:
            del _models[next(iter(_models))]
        return model


@dataclass(frozen=True, eq=False)
class SeatModels:
    """Of some positions."""

    cast: Cast
    styles: Floats  # by member
    beliefs: Doubles  # [positions, seats, members]

    @classmethod
    def of(
        cls,
        guesses: Worlds,
        events: Sequence[Ints],
        tables: Sequence[Sequence[Policy]],
        critic: TableCritic | None,
        rng: np.random.Generator,
    ) -> Self:
        """Each position has its events, and its policies by seat."""
        policies = {id(each): each for table in tables for each in table}
        models = [_model_of(each, critic) for each in policies.values()]
        ids, cast = (
            np.array([[*map(id, table)] for table in tables]),
            Cast.joined([each.cast for each in models]),
        )
        seen = seen_moves(guesses, events, rng) if len(cast) > len(models) else None
        found, first = np.zeros((*ids.shape, len(cast))), 0
        for model in models:
            is_seated, count = ids == id(model.policy), len(model.cast)
            own = beliefs(model.cast, seen if count > 1 else None, is_seated)
            found[is_seated, first : first + count], first = own, first + count
        return cls(cast, np.concatenate([each.styles for each in models]), found)

    def drawn(self, positions: Ints, rng: np.random.Generator) -> Ints:
        """A member for each seat, in a world of each of these positions."""
        _, seats, members = self.beliefs.shape
        # One sorted list of all the seats' running sums, each moved on by its own index.
        ends = self.beliefs.cumsum(axis=2).reshape(-1, members)
        ends = ends / ends[:, -1:] + np.arange(len(ends))[:, None]
        places = positions[:, None] * seats + np.arange(seats)
        points = places + rng.uniform(0, 1 - 1e-9, places.shape)
        return np.asarray(np.searchsorted(ends.ravel(), points, side="right") - places * members)
