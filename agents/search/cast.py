"""The players who may sit in imagined games."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from kyuuri_env.core.contract.policy import (
    Policy,
    WithProbabilities,
    has_traits,
    needs_more_than_observations,
)
from kyuuri_env.core.engine.worlds import Worlds, in_parts
from kyuuri_env.core.seats.asking import Positions, as_played, ask_probabilities
from kyuuri_env.core.seats.population import Population, members_of
from kyuuri_env.core.types import Doubles, Floats, Ints, Seeds

# So many members stand for a family of casual players, which has no end.
_MEMBERS_OF_A_FAMILY = 72


def can_be_imagined(policy: Policy) -> bool:
    """Imagined games have neither views nor a past that a policy could remember."""
    return all(
        hasattr(each, "probabilities")
        and (has_traits(each) or not needs_more_than_observations(each))
        for each in members_of(policy)
    )


@dataclass(frozen=True, eq=False)
class Cast:
    """Member k is `policies[kinds[k]]`, with the traits that the series `traits[k]` gives it."""

    policies: Sequence[WithProbabilities]
    kinds: Ints
    traits: Seeds
    weights: Doubles  # how often each is met

    @classmethod
    def of(cls, policy: Policy, family_size: int = _MEMBERS_OF_A_FAMILY) -> Self:
        """All whom a policy that `can_be_imagined` may turn out to be."""
        policies, shares = zip(*_shares_in(policy, 1.0), strict=True)
        counts = np.array(
            [
                max(round(family_size * share), 2) if has_traits(each) else 1
                for each, share in zip(policies, shares, strict=True)
            ]
        )
        kinds = np.arange(len(policies)).repeat(counts)
        return cls(
            policies, kinds, np.arange(len(kinds), dtype=np.uint64), (shares / counts)[kinds]
        )

    @classmethod
    def joined(cls, casts: Sequence[Self]) -> Self:
        firsts = np.cumsum([0, *(len(each.policies) for each in casts)])
        return cls(
            [policy for each in casts for policy in each.policies],
            np.concatenate(
                [each.kinds + first for each, first in zip(casts, firsts, strict=False)]
            ),
            np.concatenate([each.traits for each in casts]),
            np.concatenate([each.weights for each in casts]),
        )

    def __len__(self) -> int:
        return len(self.kinds)

    def chances(
        self,
        worlds: Worlds,
        rows: Ints,
        members: Ints,
        *,
        played: bool = True,
        summaries: Floats | None = None,
    ) -> Floats:
        """Of each member's moves in its row. Unless as `played`, a greedy one's are soft."""
        chances, kinds = worlds.masks[rows].astype(np.float32), self.kinds[members]
        has_choice = chances @ np.ones(chances.shape[1], np.float32) > 1
        for kind in np.flatnonzero(np.bincount(kinds[has_choice])).tolist():
            policy = self.policies[kind]
            for own in in_parts(has_choice & (kinds == kind)):
                summary = None if summaries is None else summaries[own]
                positions = _positions(worlds, rows[own], self.traits[members[own]], summary)
                found = chances[own] * ask_probabilities(policy, worlds.game, positions)
                chances[own] = as_played(policy, found) if played else found
        return chances

    def chances_of_all(self, worlds: Worlds, rows: Ints, *, played: bool = True) -> Floats:
        """`[members, rows, A]`."""
        members = np.arange(len(self)).repeat(len(rows))
        chances = self.chances(worlds, np.tile(rows, len(self)), members, played=played)
        return chances.reshape(len(self), len(rows), worlds.masks.shape[1])


def _shares_in(policy: Policy, share: float) -> Iterator[tuple[WithProbabilities, float]]:
    if isinstance(policy, Population):
        for member, weight in zip(policy.members, policy.weights, strict=True):
            yield from _shares_in(member, share * weight) if weight else ()
    else:
        yield cast(WithProbabilities, policy), share


def _positions(worlds: Worlds, rows: Ints, traits: Seeds, summary: Floats | None) -> Positions:
    plain = Positions.plain(worlds.observations(rows), worlds.masks[rows], summary)
    return plain._replace(series=traits.copy, records=lambda: worlds.copies(rows).states)
