"""Lines of play that a policy continues in every seat."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from kyuuri_agents.behaviour import probabilities_in
from kyuuri_env.core.asking import as_played
from kyuuri_env.core.cpu.sampling import sample_at
from kyuuri_env.core.policy import WithProbabilities
from kyuuri_env.core.types import Bools, Doubles, Ints
from kyuuri_env.core.worlds import Worlds


@dataclass(frozen=True, eq=False)
class Lines:
    worlds: Worlds
    draws: Ints  # which draw of the hidden cards each began with
    moves: Ints  # which move of the searching seat
    weights: Doubles  # how likely it is, given those two

    def __len__(self) -> int:
        return len(self.worlds)

    def copies(self, rows: Ints | Bools) -> Self:
        return type(self)(
            self.worlds.copies(rows), self.draws[rows], self.moves[rows], self.weights[rows]
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        arrays = ([getattr(each, name) for each in parts] for name in ("draws", "moves", "weights"))
        return cls(Worlds.joined([each.worlds for each in parts]), *map(np.concatenate, arrays))

    def played_until(
        self,
        has_arrived: Callable[[Self], Bools],
        policy: WithProbabilities,
        rng: np.random.Generator | None,
    ) -> Self:
        """Or until their games end. Without `rng`, a line branches at every move."""
        lines, arrived = self, []
        while True:
            stops = lines.worlds.over | has_arrived(lines)
            arrived.append(lines.copies(stops))
            if stops.all():
                return self.joined(arrived)
            chances = as_played(policy, probabilities_in(lines.worlds, policy, ~stops))
            if rng is None:
                rows, actions = (chances * ~stops[:, None]).nonzero()
                lines = lines.copies(rows)
                lines.weights[:] *= chances[rows, actions]
            else:
                # The lines of one draw share their random numbers, so that they differ little.
                points = rng.random(lines.draws.max() + 1)[lines.draws]
                actions, lines = sample_at(chances, points)[~stops], lines.copies(~stops)
            lines.worlds.play(actions)
